/* Finds a device by the address that a cluster's manager gives it. */
#ifndef SERAC_GPU_DEVICE_ADDRESS_H
#define SERAC_GPU_DEVICE_ADDRESS_H

#include <stdbool.h>
#include <stdint.h>

/* CUDA's number for a device, from that number or from "GPU-" or "MIG-" and a UUID, as nvidia-smi
 * lists them. Returns false with a reason if no device that this process sees has the address. */
bool device_address_resolve(const char *address, uint32_t *ordinal, char *reason);

#endif
