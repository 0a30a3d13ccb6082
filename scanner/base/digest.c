#include "scanner/base/digest.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <pthread.h>

#include "scanner/base/error.h"

static const struct {
    const char *name;
    size_t size;
} algorithms[] = {
    [ALGORITHM_MD5] = {"md5", MD5_SIZE},
    [ALGORITHM_SHA1] = {"sha1", SHA1_SIZE},
    [ALGORITHM_SHA256_160] = {"sha256-160", SHA1_SIZE},
    [ALGORITHM_SHA256] = {"sha256", SHA256_SIZE},
    [ALGORITHM_SHA512] = {"sha512", DIGEST_MOST},
};

/* Looking up a method takes longer than digesting a short text, so each is looked up once. */
static EVP_MD *methods[LENGTH(algorithms)];

static const char hex_digits[] = "0123456789abcdef";

static void require_success(int ok)
{
    if (!ok)
        error_fatal("libcrypto could not compute a digest");
}

static void fetch_methods(void)
{
    /* The host's configuration could load plug-ins, or withhold the MD5 that dpkg uses. */
    require_success(OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL));
    for (enum algorithm each = ALGORITHM_MD5; each < LENGTH(algorithms); each++)
        if (each != ALGORITHM_SHA256_160)
            methods[each] = EVP_MD_fetch(NULL, algorithms[each].name, NULL);
}

void hasher_start(struct hasher *hasher, enum algorithm algorithm)
{
    static pthread_once_t fetched = PTHREAD_ONCE_INIT;

    if (!hasher->context) {
        pthread_once(&fetched, fetch_methods);
        hasher->context = memory_check(EVP_MD_CTX_new());
    }
    require_success(methods[algorithm] &&
                    EVP_DigestInit_ex(hasher->context, methods[algorithm], NULL));
}

void hasher_add(struct hasher *hasher, struct cursor bytes)
{
    require_success(EVP_DigestUpdate(hasher->context, bytes.at, bytes.left));
}

size_t hasher_finish(struct hasher *hasher, uint8_t *out)
{
    unsigned size = 0;

    require_success(EVP_DigestFinal_ex(hasher->context, out, &size));
    return size;
}

void hasher_clear(struct hasher *hasher)
{
    EVP_MD_CTX_free(hasher->context);
    hasher->context = NULL;
}

size_t digest_size(enum algorithm algorithm)
{
    return algorithms[algorithm].size;
}

size_t digest_of(enum algorithm algorithm, struct cursor bytes, uint8_t *out)
{
    AUTO(hasher_clear) struct hasher hasher = {0};

    hasher_start(&hasher, algorithm);
    hasher_add(&hasher, bytes);
    return hasher_finish(&hasher, out);
}

char *digest_label(struct arena *arena, enum algorithm algorithm, const uint8_t *digest)
{
    return arena_printf(arena, "%s:%s", algorithms[algorithm].name,
                        hex_encode(arena, digest, algorithms[algorithm].size));
}

char *digest_label_of(struct arena *arena, enum algorithm algorithm, struct cursor bytes)
{
    uint8_t digest[DIGEST_MOST];

    digest_of(algorithm, bytes, digest);
    return digest_label(arena, algorithm, digest);
}

enum algorithm digest_label_algorithm(const char *label)
{
    struct cursor hex = cursor_of(label ?: "");
    struct cursor name = cursor_until(&hex, ':');
    size_t len = hex.left;

    cursor_skip_any(&hex, hex_digits);
    for (enum algorithm algorithm = ALGORITHM_SHA256; algorithm <= ALGORITHM_SHA512; algorithm++)
        if (cursor_equals(name, algorithms[algorithm].name) &&
            len == 2 * algorithms[algorithm].size && hex.left == 0)
            return algorithm;
    return ALGORITHM_NONE;
}

char *hex_encode(struct arena *arena, const uint8_t *bytes, size_t len)
{
    char *text = arena_alloc(arena, 2 * len + 1);

    for (size_t i = 0; i < len; i++) {
        text[2 * i] = hex_digits[bytes[i] >> 4];
        text[2 * i + 1] = hex_digits[bytes[i] & 15];
    }
    return text;
}

bool hex_decode(struct cursor text, uint8_t *out, size_t len)
{
    if (text.left != 2 * len)
        return false;
    for (size_t i = 0; i < len; i++) {
        int high = OPENSSL_hexchar2int(text.at[2 * i]);
        int low = OPENSSL_hexchar2int(text.at[2 * i + 1]);

        if (high < 0 || low < 0)
            return false;
        out[i] = (uint8_t)(high << 4 | low);
    }
    return true;
}
