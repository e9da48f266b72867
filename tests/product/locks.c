/* Preloaded, this makes a process behave as on another node of a shared file system. LOCK_ERRNO is
   what each lock fails with, and 0 grants them all, as when they hold on one node only. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int lock(void) {
    int number = atoi(getenv("LOCK_ERRNO"));
    if (number) errno = number;
    return number ? -1 : 0;
}

int flock(int fd, int operation) { return lock(); }

#define WRAP(name)                                                                     \
    int name(int fd, int command, ...) {                                               \
        va_list rest;                                                                  \
        va_start(rest, command);                                                       \
        void *argument = va_arg(rest, void *);                                         \
        va_end(rest);                                                                  \
        if (command == F_GETLK) ((struct flock *)argument)->l_type = F_UNLCK;          \
        if (command == F_GETLK || command == F_SETLK || command == F_SETLKW)           \
            return lock();                                                             \
        return ((int (*)(int, int, ...))dlsym(RTLD_NEXT, #name))(fd, command, argument); \
    }
WRAP(fcntl)
WRAP(fcntl64)

/* Another node's process ids mean nothing here. */
ssize_t readlink(const char *path, char *target, size_t size) {
    if (!strcmp(path, "/proc/self/ns/pid")) return strlen(strncpy(target, "elsewhere", size));
    return readlinkat(AT_FDCWD, path, target, size);
}
