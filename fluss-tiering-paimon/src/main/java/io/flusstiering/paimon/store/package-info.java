/** Where Paimon tables live: catalogs, paths and S3. */
package io.flusstiering.paimon.store;
