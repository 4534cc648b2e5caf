/* Keys a cipher, then ends its main thread while another thread lives on. */
#include <openssl/evp.h>
#include <pthread.h>
#include <unistd.h>

static void *linger(void *unused)
{
    pause();
    return unused;
}

int main(void)
{
    static const unsigned char zeros[32];
    pthread_t thread;

    if (!EVP_EncryptInit_ex(EVP_CIPHER_CTX_new(), EVP_aes_256_gcm(), NULL, zeros, zeros) ||
        pthread_create(&thread, NULL, linger, NULL) != 0)
        return 1;
    pthread_exit(NULL);
}
