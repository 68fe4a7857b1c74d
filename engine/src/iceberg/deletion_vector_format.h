/* The constants of a deletion vector's blob, and of the Roaring bitmaps in it. */
#ifndef SERAC_ICEBERG_DELETION_VECTOR_FORMAT_H
#define SERAC_ICEBERG_DELETION_VECTOR_FORMAT_H

enum {
  VECTOR_MAGIC = 0x6439D3D1,
  COOKIE_WITHOUT_RUNS = 12346,
  COOKIE_WITH_RUNS = 12347,
  CONTAINER_POSITIONS = 1 << 16,
  LARGEST_ARRAY = 4096,    /* a container of more positions is a bitmap, unless it has runs */
  FEWEST_WITH_OFFSETS = 4, /* containers, in a bitmap that has runs */
  FRAME_BYTES = 4 + 4 + 4, /* the length, the magic number and the checksum */
};

#endif
