/** Where Iceberg tables live: catalogs and directories. */
package io.flusstiering.iceberg.store;
