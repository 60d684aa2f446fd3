/* The files on the command line: profiles, summed, and the ELF file of each of their images. */
#ifndef INPUTS_H
#define INPUTS_H

#include "../elf/elf_image.h"
#include "source_file.h"

#define ALL_DUMPS SIZE_MAX

struct inputs {
    VECTOR(const char *) search; /* folders that may hold ELF files */
    VECTOR(struct input_file) profiles;
    VECTOR(struct elf_image *) elves; /* first those that were named, then those that were found */
    size_t named_elves;
    VECTOR(size_t) wanted_dumps;           /* of a log or memory image, from 1; none for the best */
    VECTOR(struct input_file) split_files; /* whose dumps have taken their place in `profiles` */
    struct time_range range;
    bool is_damaged, has_joined_debug_files;
};

/* A profile and its ELF files, which stay the inputs'. */
struct subject {
    struct profile profile;
    struct elf_image **elves; /* one for each image; null where it is missing */
    VECTOR(char *) doubts;    /* notes on files that may be the wrong ones */
};

/* These print their own errors. */
bool inputs_add(struct inputs *inputs, const char *path);

/* Sums `count` profiles from `first` on. Where several ELF files fit, a later profile takes a
 * later. */
bool inputs_load(struct inputs *inputs, size_t first, size_t count, struct subject *subject);

/*
 * several_dumps.c. Once all are added, call one of the last two. For diff, the first --dump is the
 * first file's and the last the last's; it returns how many profiles are the old side, or 0.
 */
bool wants_several_dumps(const struct inputs *inputs);
bool split_for_sum(struct inputs *inputs);
size_t split_for_diff(struct inputs *inputs);

/* debug_files.c. Once all are added, gives each named ELF file its debug file. */
void join_debug_files(struct inputs *inputs);

/* binding.c */
bool bind_gmon(struct inputs *inputs, const char *path, struct profile *profile, bool prefer_last);
struct binding {
    bool prefers_last;
    bool has_other_side; /* so a named file that does not fit may be meant for that */
};

/* `paths` has, for each image, the profile that it came from. */
bool bind_images(struct inputs *inputs, const char *const *paths, struct subject *subject,
                 struct binding binding);

void subject_free(struct subject *subject);
void inputs_free(struct inputs *inputs);

#endif
