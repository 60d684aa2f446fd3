/* What a sheet's boxes and rows stand for: functions, and the processes that stacks begin with. */
#ifndef FRAMES_H
#define FRAMES_H

#include "../base/json.h"
#include "../base/map.h"
#include "../model/analysis.h"

struct page_frame {
    const char *name, *image;
    const struct function *function; /* null for a process */
    bool is_hidden;
};

/* Zeroed means empty. The analyses must outlive it. */
struct frames {
    VECTOR(struct page_frame) list;
    struct map names;
};

/* The frame of each function, to free. Functions with equal match names share one. */
uint32_t *add_functions(struct frames *frames, const struct analysis *analysis);
uint32_t frame_of_process(struct frames *frames, const char *name);

void put_frames(struct json *json, const struct frames *frames);
void frames_free(struct frames *frames);

/* Null for null. A page that is passed around need not tell where its files lay. */
const char *without_folder(const char *path);

#endif
