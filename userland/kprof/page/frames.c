#include "frames.h"

#include <string.h>

#include "../base/text.h"

enum {
    FUNCTION_NAME,
    PROCESS_NAME
};

const char *without_folder(const char *path)
{
    return path ? last_name(path) : NULL;
}

uint32_t *add_functions(struct frames *frames, const struct analysis *analysis)
{
    uint32_t *indexes = allocate(analysis->functions.count, sizeof *indexes);

    EACH (function, analysis->functions) {
        const char *matched = function->match_name;
        uint32_t own = MAP_ABSENT;
        uint32_t *index = matched ? map_at_text(&frames->names, matched, FUNCTION_NAME) : &own;

        if (*index >= frames->list.count) {
            *index = (uint32_t)frames->list.count;
            PUSH(frames->list,
                 (struct page_frame){matched ? matched : function->label,
                                     without_folder(image_path(analysis, function->image)),
                                     function, true});
        }
        frames->list.items[*index].is_hidden &= function->is_hidden;
        indexes[function - analysis->functions.items] = *index;
    }
    return indexes;
}

uint32_t frame_of_process(struct frames *frames, const char *name)
{
    uint32_t *index = map_at_text(&frames->names, name, PROCESS_NAME);

    if (*index == MAP_ABSENT) {
        *index = (uint32_t)frames->list.count;
        PUSH(frames->list, (struct page_frame){name, .is_hidden = true});
    }
    return *index;
}

void put_frames(struct json *json, const struct frames *frames)
{
    static const char *const realms[] = {
        [REALM_KERNEL] = "kernel", [REALM_USER] = "user", [REALM_MARKER] = "marker"};

    json_array(json, "frames");
    EACH (frame, frames->list) {
        const struct function *function = frame->function;

        json_array(json, NULL);
        json_string(json, NULL, frame->name);
        json_string(json, NULL, function ? realms[function->realm] : "process");
        json_string(json, NULL, frame->image ? frame->image : "");
        json_address(json, NULL, function ? function->address : 0);
        json_count(json, NULL, function && function->inlined);
        json_count(json, NULL, frame->is_hidden);
        json_end(json);
    }
    json_end(json);
}

void frames_free(struct frames *frames)
{
    free(frames->list.items);
    map_free(&frames->names);
}
