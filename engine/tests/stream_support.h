/* A host for the operators of streams, with state in a list, and rows of (INT key, LONG value,
 * STRING text, TIMESTAMP(3) time) for them. */
#ifndef SERAC_TESTS_STREAM_SUPPORT_H
#define SERAC_TESTS_STREAM_SUPPORT_H

#include "stream/operator.h"
#include "support.h"

enum {
  EVENT_KEY,
  EVENT_VALUE,
  EVENT_TEXT,
  EVENT_TIME,
  EVENT_FIELDS
};

/* The slots of those rows, for an initializer. */
#define EVENT_SLOTS SLOT_INT, SLOT_LONG, SLOT_TEXT, SLOT_MILLIS

/* A shape for a message, which lasts as long as the enclosing block. */
#define SHAPE(...)                                                                                 \
  ((ProtobufCBinaryData){sizeof((uint8_t[]){__VA_ARGS__}), (uint8_t[]){__VA_ARGS__}})

/* One operator with its host. */
typedef struct {
  SeracStreamHost callbacks;
  Fixture *fixture;
  SeracStream *stream;
  Buffer entries; /* of the state */
  Buffer reply;
  Buffer results;
  uint64_t loads;
} StreamHost;

/* Starts a host without state or an operator. It must then stay where it is. */
void stream_host_start(StreamHost *host, Fixture *fixture);

/* Closes any operator, and opens one on the state that has been saved. */
void stream_host_open(StreamHost *host, const Serac__StreamOperator *message);

/* Gives the operator rows. Returns false, with the error, if it fails. */
bool stream_host_push(StreamHost *host, uint32_t input, SeracBytes rows, SeracError *error);

/* A sum of the hashes of the results, in which retracted ones count against the others. */
uint64_t stream_host_checksum(const StreamHost *host);

/* Appends an event. */
void write_event(Buffer *out, Change change, int32_t key, int64_t value, int64_t time);

#endif
