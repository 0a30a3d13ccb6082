#include "scanner/model/file.h"

#include "scanner/base/text.h"

bool file_is_python_source(const char *name, const struct file *file)
{
    return S_ISREG(file->mode) && (text_ends(name, ".py") || text_ends(name, ".pyw") ||
                                   (file->traits & TRAIT_PYTHON_SCRIPT));
}

bool file_is_bytecode(const char *name, const struct file *file)
{
    return S_ISREG(file->mode) && (text_ends(name, ".pyc") || text_ends(name, ".pyo"));
}

bool file_is_privileged(const struct file *file)
{
    return S_ISREG(file->mode) &&
           ((file->mode & (S_ISUID | S_ISGID)) || (file->traits & TRAIT_CAPABILITIES));
}

bool file_same_content(const struct file *a, const struct file *b)
{
    if (a->sha256 && b->sha256)
        return memcmp(a->sha256, b->sha256, SHA256_SIZE) == 0;
    return a == b || (a->md5 && b->md5 && memcmp(a->md5, b->md5, MD5_SIZE) == 0);
}
