/* kgmon on the host, where the kernel is a memory image. */
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../postmortem/postmortem.h"
#include "../profile/host_output.h"
#include "kgmon.h"

#define ARENAS_MAX 16

struct recovered {
    char *dump;
    size_t length;
    struct kprof_status status;
};

static const char *core_path;

/* Leaves the build ID empty if the file has none. */
static bool read_build_id(const char *path, struct image *kernel)
{
    int fd = open(path, O_RDONLY);
    Elf *elf =
        fd < 0 || elf_version(EV_CURRENT) == EV_NONE ? NULL : elf_begin(fd, ELF_C_READ, NULL);
    const void *build_id;
    ssize_t bytes;

    if (elf_kind(elf) != ELF_K_ELF)
        return complain("%s: %s", path, fd < 0 ? strerror(errno) : "not an ELF file");
    bytes = dwelf_elf_gnu_build_id(elf, &build_id);
    if (bytes > 0 && bytes <= KPROF_BUILD_ID_MAX)
        memcpy(kernel->build_id, build_id, kernel->build_id_bytes = (unsigned)bytes);
    elf_end(elf);
    close(fd);
    return true;
}

/* Without both build IDs, nothing says that it is not. */
static bool is_of_kernel(const struct recovered *recovered, const struct image *kernel)
{
    struct profile profile = {0};
    char *problem = NULL;
    bool matches = true;

    profile_read_dump(&profile, (const uint8_t *)recovered->dump, recovered->length, &problem);
    if (profile.images.count && profile.images.items->build_id_bytes && kernel->build_id_bytes)
        matches = memcmp(profile.images.items->build_id, kernel->build_id, KPROF_BUILD_ID_MAX) == 0;
    free(problem);
    profile_free(&profile);
    return matches;
}

/* Takes the last arena that is this kernel's. Returns null, or a message to free. */
static char *recover(const uint8_t *image, size_t length, const struct image *kernel,
                     struct recovered *recovered)
{
    size_t offsets[ARENAS_MAX];
    char *problem;
    size_t count = postmortem_find(image, length, offsets, ARENAS_MAX, &problem);

    for (size_t index = count; index--;) {
        FILE *file = open_memstream(&recovered->dump, &recovered->length);

        free(problem);
        if (!file)
            return format_text("%s", strerror(errno));
        problem = postmortem_dump(image + offsets[index], length - offsets[index], file,
                                  &recovered->status);
        fclose(file);
        if (!problem && is_of_kernel(recovered, kernel)) {
            if (count > 1)
                complain("using arena %zu of %zu", index + 1, count);
            return NULL;
        }
        problem = problem ? problem : format_text("it is of another build than the -N file");
        free(recovered->dump);
        recovered->dump = NULL;
    }
    return problem ? problem : format_text("it holds no kprof arena; had kprof_init run?");
}

static bool read_image(const char *path, const struct image *kernel, struct recovered *recovered)
{
    int fd = open(path, O_RDONLY);
    struct stat status;
    void *image;
    char *problem;

    if (fd < 0 || fstat(fd, &status) != 0)
        return complain("%s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode) || status.st_size == 0)
        return complain("%s: a memory image must be a regular file that is not empty", path);
    image = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (image == MAP_FAILED)
        return complain("%s: %s", path, strerror(errno));
    problem = recover(image, (size_t)status.st_size, kernel, recovered);
    if (problem)
        complain("%s: %s", path, problem);
    free(problem);
    return !problem;
}

const char *open_result(struct output *output, const char *path, unsigned mode)
{
    return is_same_file(path, core_path) ? "it is the memory image"
                                         : host_output_open(output, path, mode);
}

int main(int argc, char **argv)
{
    struct options options = parse_options(argc, argv);
    struct recovered recovered = {0};
    struct image kernel = {0};
    bool ok;

    insist(options.core, "this kgmon has no running kernel; name a memory image with -M");
    core_path = options.core;
    if ((options.system && !read_build_id(options.system, &kernel)) ||
        !read_image(options.core, &kernel, &recovered))
        return EXIT_FAILURE;
    ok = has_cpu(&options, &recovered.status) &&
         save_as_asked(&options, (const uint8_t *)recovered.dump, recovered.length, false);
    print_status(&recovered.status, true);
    free(recovered.dump);
    return ok && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
