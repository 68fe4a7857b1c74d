package io.serac.core;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.KeyGenerator;
import javax.crypto.SecretKey;
import javax.crypto.spec.IvParameterSpec;

/**
 * AES in counter mode for one file, in which any range can be read alone. The key is the file's own
 * and never leaves memory, since no other process reads the file.
 */
final class SpillCipher {
  private static final int BLOCK_BYTES = 16;

  private final Cipher cipher = Cipher.getInstance("AES/CTR/NoPadding");
  private final SecretKey key;

  SpillCipher(int keyBits) throws GeneralSecurityException {
    KeyGenerator generator = KeyGenerator.getInstance("AES");
    generator.init(keyBits);
    key = generator.generateKey();
  }

  /** Encrypts, or decrypts, the bytes that lie at an offset of the file. */
  void apply(long offset, ByteBuffer source, ByteBuffer destination)
      throws GeneralSecurityException {
    ByteBuffer counter = ByteBuffer.allocate(BLOCK_BYTES).putLong(8, offset / BLOCK_BYTES);
    cipher.init(Cipher.ENCRYPT_MODE, key, new IvParameterSpec(counter.array()));
    cipher.update(new byte[(int) (offset % BLOCK_BYTES)]);
    cipher.doFinal(source, destination);
  }
}
