#include "scanner/model/language.h"

#include "scanner/base/text.h"

const struct language languages[LANGUAGES] = {
#include "rules/data/source_languages.def"
};

bool language_has(const struct language *language, const char *name, const struct file *file)
{
    if (!S_ISREG(file->mode) || (language->has_shared_suffix && (file->traits & TRAIT_NOT_CODE)))
        return false;
    if (file->traits & language->trait)
        return true;

    const char *dot = language->suffixes ? strrchr(name, '.') : NULL;
    return dot && strchr(language->suffixes, dot[1]) && text_matches(dot + 1, language->suffixes) &&
           !text_matches(name, language->except ?: "");
}

const struct language *language_of(const char *name, const struct file *file)
{
    for (enum language_id id = 0; id < LANGUAGES; id++)
        if (language_has(&languages[id], name, file))
            return &languages[id];
    return NULL;
}
