#include "scan/file_reader.h"

Schema read_request_output(Context *context, const ReadRequest *request) {
  Type *types = CONTEXT_NEW(context, Type, request->output_count);
  for (uint32_t i = 0; i < request->output_count; i++) {
    types[i] = request->schema.types[request->output[i]];
  }
  return (Schema){types, request->output_count};
}
