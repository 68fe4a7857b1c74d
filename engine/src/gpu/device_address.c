#include "gpu/device_address.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "gpu/driver.h"
#include "gpu/reason.h"

enum {
  MOST_DIGITS = 9,
  PREFIX_BYTES = 4,
  UUID_TEXT_BYTES = 37
};

static bool has_uuid(const Driver *driver, int ordinal, const char *wanted, char *reason) {
  int device = 0;
  uint8_t uuid[CUDA_UUID_BYTES];
  if (!DRIVER_CALL(driver, reason, cuDeviceGet, &device, ordinal) ||
      !DRIVER_CALL(driver, reason, cuDeviceGetUuid_v2, uuid, device)) {
    return false;
  }
  char text[UUID_TEXT_BYTES];
  size_t used = 0;
  for (size_t i = 0; i < sizeof uuid; i++) {
    const char *dash = i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "";
    used += (size_t)snprintf(text + used, sizeof text - used, "%s%02x", dash, uuid[i]);
  }
  return strcasecmp(text, wanted) == 0;
}

bool device_address_resolve(const char *address, uint32_t *ordinal, char *reason) {
  size_t digits = strspn(address, "0123456789");
  if (digits > 0 && digits <= MOST_DIGITS && address[digits] == '\0') {
    *ordinal = (uint32_t)strtoul(address, NULL, 10);
    return true;
  }
  if (strncmp(address, "GPU-", PREFIX_BYTES) != 0 && strncmp(address, "MIG-", PREFIX_BYTES) != 0) {
    reason_give(reason, "the task's GPU has the address '%s', which is no number or UUID", address);
    return false;
  }
  const Driver *driver = driver_load(reason);
  int count = 0;
  if (driver == NULL || !DRIVER_CALL(driver, reason, cuDeviceGetCount, &count)) {
    return false;
  }
  for (int i = 0; i < count; i++) {
    if (has_uuid(driver, i, address + PREFIX_BYTES, reason)) {
      *ordinal = (uint32_t)i;
      return true;
    }
  }
  reason_give(reason,
              "the task's GPU, %s, is not among the %d that CUDA shows to this process; name it in "
              "CUDA_VISIBLE_DEVICES",
              address, count);
  return false;
}
