/* What is known of one file. An image layer and a root filesystem yield the same facts. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

#include "scanner/base/digest.h"

#define NO_LAYER (-1)
#define NO_ID    UINT32_MAX

#define SECRET_ID_SIZE 16

/* A secret that was seen. Its value is not here. */
/* The kind of a planted SESSION_ID or CONTROL_PLANE_URL. It is traced as a secret is, and is none.
 */
#define SECRET_OF_SESSION "session-variable"

struct secret {
    const char *kind;     /* the format's id */
    const char *title;    /* the format's name, for people */
    const char *variable; /* the name that it was assigned to, or NULL */
    /* Equal for equal values. If `guessable`, it is keyed anew in each run: it tells values apart,
     * and must not reach a fingerprint or a disk. */
    uint8_t id[SECRET_ID_SIZE];
    bool guessable;
    bool published;  /* public packages ship samples of this format */
    uint32_t nth;    /* its rank among the guessable secrets of one kind and variable in a place */
    uint32_t line;   /* from 1; 0 where there are no lines */
    uint32_t length; /* of a value that has no shape to know it by. Else 0 */
};
typedef LIST(struct secret) secret_list;

/* A row of passwd, group or shadow. Which fields mean anything depends on the file. */
struct account {
    const char *name;
    bool no_password;
    uint32_t id;         /* or NO_ID */
    uint32_t gid;        /* or NO_ID */
    const char *members; /* separated by commas */
    const char *home;
    uint32_t line;
};
typedef LIST(struct account) account_list;

enum sudo_kind {
    SUDO_GRANT,   /* `subject` may run `value` as `run_as` */
    SUDO_ALIAS,   /* `subject` stands for the list `value` */
    SUDO_DEFAULT, /* `tag` holds for `subject` wherever a grant has none */
    SUDO_INCLUDE, /* the file `value`, or the files in that folder */
    SUDO_KINDS,
};

enum sudo_tag {
    SUDO_UNTAGGED,
    SUDO_PASSWORD,
    SUDO_NO_PASSWORD,
    SUDO_TAGS,
};

/* One statement of a sudoers file. Lists are separated by commas. */
struct sudo_row {
    enum sudo_kind kind;
    enum sudo_tag tag;
    const char *subject;
    const char *run_as;
    const char *value;
    uint32_t line;
};
typedef LIST(struct sudo_row) sudo_list;

/* A package record's word that it installed a path. */
struct claim {
    const char *path;
    const uint8_t *digest; /* MD5 from dpkg, SHA-256 from RECORD, or NULL */
};
typedef LIST(struct claim) claim_list;

/* The tags of the kernel's system.posix_acl_access. */
enum acl_tag {
    ACL_TAG_USER = 0x02,
    ACL_TAG_OWNING_GROUP = 0x04,
    ACL_TAG_GROUP = 0x08,
};

struct acl_entry {
    uint32_t tag;
    uint32_t permissions;
    uint32_t id;
};
typedef LIST(struct acl_entry) acl_list;

enum trait {
    TRAIT_PYTHON_SCRIPT = 1 << 0, /* its first line asks for Python */
    TRAIT_CAPABILITIES = 1 << 1,  /* running it grants capabilities */
    TRAIT_ACCOUNTS = 1 << 2,      /* it was read as passwd, group or shadow */
    TRAIT_SUDOERS = 1 << 3,       /* it was read as sudoers */
    TRAIT_DPKG_RECORD = 1 << 4,
    TRAIT_PYTHON_RECORD = 1 << 5,
    TRAIT_LOCAL_INSTALL = 1 << 6, /* a direct_url.json that names a local path or a repository */
    /* Of the mount that it is on, in a running sandbox. */
    TRAIT_READ_ONLY = 1 << 7,
    TRAIT_NO_SET_ID = 1 << 8,
    TRAIT_NO_RUN = 1 << 9,
    TRAIT_NO_DEVICES = 1 << 10,
    TRAIT_MOUNT_POINT = 1 << 11,
};

/* What few files have, kept apart so that the others stay small. */
struct file_details {
    acl_list acl;
    secret_list secrets;
    account_list accounts;
    sudo_list sudo;
    claim_list claims;
};

/* An inode: hard links share one. */
struct file {
    uint32_t mode; /* with the type bits */
    uint32_t uid;
    uint32_t gid;
    uint32_t traits;
    const char *link; /* a symlink's target */
    /* Kept for Python, set-id and secret-bearing files, to compare with package records. */
    const uint8_t *md5;
    const uint8_t *sha256;
    const struct file_details *details; /* never NULL in a tree */
};

/* A file as a collector met it. */
struct file_fact {
    const char *path;      /* clean, and relative to the root */
    const char *hard_link; /* the path whose inode this one shares, or NULL */
    uint64_t size;
    struct file file;
    struct file_details details;
};

bool file_is_python_source(const char *name, const struct file *file);
bool file_is_bytecode(const char *name, const struct file *file);
/* True if running it changes an id or grants capabilities. */
bool file_is_privileged(const struct file *file);
bool file_same_content(const struct file *a, const struct file *b);
