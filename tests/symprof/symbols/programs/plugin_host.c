/* Usage: plugin_host memfd|descriptor|unlink PLUGIN...
 * Loads each plugin in that way, runs it, and unloads it. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

static void *load(const char *way, const char *file)
{
    if (strcmp(way, "unlink") == 0) {
        void *plugin = dlopen(file, RTLD_NOW);
        unlink(file);
        return plugin;
    }
    int fd = open(file, O_RDONLY);
    if (strcmp(way, "memfd") == 0) {
        int copy = memfd_create("scratch", 0);
        sendfile(copy, fd, NULL, 1 << 24);
        close(fd);
        fd = copy;
    }
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    void *plugin = dlopen(path, RTLD_NOW);
    close(fd);
    return plugin;
}

int main(int count, char **arguments)
{
    for (int i = 2; i < count; i++) {
        void *plugin = load(arguments[1], arguments[i]);
        if (!plugin)
            return 1;
        ((void (*)(void))dlsym(plugin, "run"))();
        dlclose(plugin);
    }
    return 0;
}
