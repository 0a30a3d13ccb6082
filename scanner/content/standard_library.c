/* Knows the names of Python's standard modules and tools. */
#include "scanner/content/standard_library.h"

#include "scanner/base/text.h"

/* The top-level names of Python 3.6 to 3.15. Any other file in the library's folder was added by
 * someone else. */
static const char modules[] =
    "Tools abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit "
    "audioop base64 bdb binascii binhex bisect builtins bz2 cProfile calendar cgi cgitb chunk "
    "cmath cmd code codecs codeop collections colorsys compileall compression concurrent config-* "
    "configparser contextlib contextvars copy copyreg crypt csv ctypes curses dataclasses "
    "datetime dbm decimal difflib dis distutils doctest dummy_threading email encodings ensurepip "
    "enum errno faulthandler fcntl filecmp fileinput fnmatch formatter fractions ftplib functools "
    "gc genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http "
    "idlelib imaplib imghdr imp importlib inspect io ipaddress itertools json keyword lib-dynload "
    "lib2to3 linecache locale logging lzma macpath mailbox mailcap marshal math mimetypes mmap "
    "modulefinder msilib msvcrt multiprocessing netrc nis nntplib nt ntpath nturl2path numbers "
    "opcode operator optparse os ossaudiodev parser pathlib pdb pickle pickletools pipes pkgutil "
    "platform plistlib poplib posix posixpath pprint profile profiling pstats pty pwd py_compile "
    "pyclbr pydoc pydoc_data pyexpat queue quopri random re readline reprlib resource rlcompleter "
    "runpy sched secrets select selectors shelve shlex shutil signal site smtpd smtplib sndhdr "
    "socket socketserver spwd sqlite3 sre_compile sre_constants sre_parse ssl stat statistics "
    "string stringprep struct subprocess sunau symbol symtable sys sysconfig syslog tabnanny "
    "tarfile telnetlib tempfile termios test textwrap this threading time timeit tkinter token "
    "tokenize tomllib trace traceback tracemalloc tty turtle turtledemo types typing unicodedata "
    "unittest urllib uu uuid venv warnings wave weakref webbrowser winreg winsound wsgiref xdrlib "
    "xml xmlrpc xxlimited xxsubtype zipapp zipfile zipimport zlib zoneinfo "
    "_*";

/* The tools that a build from source installs outside the library's folder. */
static const char tools[] = "2to3 2to3-3.* idle3 idle3.* pydoc3 pydoc3.* pyvenv-3.* "
                            "python3*-config python3.*-gdb.py";

static const struct entry *landmark_in(const struct tree *tree, const struct node *folder,
                                       int layer)
{
    static const char *const names[] = {"os.py", "os.pyc"};

    if (!text_matches(folder->name, "python[23].[0-9]* pypy3*"))
        return NULL;
    for (size_t i = 0; i < LENGTH(names); i++) {
        const struct entry *entry = tree_child_at(tree, folder, names[i], layer)
                                        ?: tree_child_at(tree, folder, names[i], TREE_NOW);

        if (!entry)
            continue;

        /* Where the system installed the library, its records say what belongs to it. */
        const struct package *package =
            entry->integrity == INTEGRITY_CHANGED ? entry->node->claimed_by : entry->package;
        return package && package->origin == ORIGIN_SYSTEM ? NULL : entry;
    }
    return NULL;
}

static const struct entry *landmark_for_tool(const struct tree *tree, const struct entry *entry)
{
    const struct node *bin = entry->node->parent;
    const struct entry *gdb =
        tree_resolve(tree, tree->root, "usr/share/gdb/auto-load", entry->added);
    const struct entry *lib = gdb && node_within(bin, gdb->node)
                                  ? tree_resolve(tree, tree->root, "usr/local/lib", entry->added)
                                  : tree_resolve(tree, bin, "../lib", entry->added);

    for (const struct node *node = lib ? lib->node->children : NULL;
         node && tree_budget_use(tree, 4); node = node->sibling) {
        const struct entry *landmark = landmark_in(tree, node, entry->added);
        if (landmark)
            return landmark;
    }
    return NULL;
}

bool standard_library_has(const char *path)
{
    AUTO_ARENA struct arena scratch = {0};

    return text_matches(arena_copy(&scratch, path, strcspn(path, "./")), modules);
}

const struct entry *standard_library_landmark(const struct tree *tree, const struct entry *entry)
{
    const struct node *below = entry->node;

    if (text_equals(below->parent->name, "bin") && text_matches(below->name, tools))
        return landmark_for_tool(tree, entry);

    if (text_matches(below->name, "python3[0-9]*.zip") && text_equals(below->parent->name, "lib"))
        return entry; /* the whole library as one zip file */

    for (const struct node *top = below; top->parent; below = top, top = top->parent) {
        const struct entry *landmark = landmark_in(tree, top->parent, entry->added);
        if (!landmark)
            continue;

        const char *name = text_equals(top->name, "__pycache__") ? below->name : top->name;

        return standard_library_has(name) ? landmark : NULL;
    }
    return NULL;
}
