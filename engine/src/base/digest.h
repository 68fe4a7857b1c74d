/* OpenSSL's digests, which use the processor's SHA instructions where it has them.
 *
 * Call only the Init, Update and Final functions. OpenSSL prefers its EVP interface, but that
 * links some 4 MB more, reads the machine's configuration and allocates for each value. */
#ifndef SERAC_BASE_DIGEST_H
#define SERAC_BASE_DIGEST_H

#define OPENSSL_SUPPRESS_DEPRECATED

#include <openssl/md5.h>
#include <openssl/sha.h>

#endif
