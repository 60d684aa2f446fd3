#include "line_program.h"

#include <dwarf.h>

#define LAST_OPCODE 255
#define ROWS_PER_BOOKMARK 16
#define FIRST_ROW ((struct line_row){.file = 1, .line = 1})

struct machine {
    const struct line_table *table;
    struct cursor program;
    struct line_row row;
};

enum outcome {
    NOTHING,
    NEW_ROW,
    END_OF_SEQUENCE
};

static enum outcome run_extended(struct machine *machine)
{
    struct cursor operation = take_bytes(&machine->program, take_leb128(&machine->program, false));
    uint64_t opcode = take_byte(&operation);

    if (opcode == DW_LNE_set_address)
        machine->row.address = take_number(&operation, (unsigned)operation.left);
    return opcode == DW_LNE_end_sequence ? END_OF_SEQUENCE : NOTHING;
}

static void advance(struct machine *machine, uint64_t steps)
{
    machine->row.address += steps * machine->table->step_bytes;
}

static enum outcome run_standard(struct machine *machine, unsigned opcode)
{
    const struct line_table *table = machine->table;
    struct cursor *program = &machine->program;

    switch (opcode) {
    case DW_LNS_copy:
        return NEW_ROW;
    case DW_LNS_advance_pc:
        advance(machine, take_leb128(program, false));
        break;
    case DW_LNS_advance_line:
        machine->row.line += (uint32_t)take_leb128(program, true);
        break;
    case DW_LNS_set_file:
        machine->row.file = (uint32_t)take_leb128(program, false);
        break;
    case DW_LNS_const_add_pc:
        advance(machine, (LAST_OPCODE - table->opcode_base) / table->line_range);
        break;
    case DW_LNS_fixed_advance_pc:
        machine->row.address += take_number(program, 2);
        break;
    default:
        for (unsigned count = table->operand_counts.at[opcode - 1]; count; count--)
            take_leb128(program, false);
    }
    return NOTHING;
}

/* Gives NOTHING only at the end of the program. */
static enum outcome run_to_next_row(struct machine *machine)
{
    const struct line_table *table = machine->table;
    enum outcome outcome = NOTHING;

    while (outcome == NOTHING && machine->program.left) {
        unsigned opcode = take_byte(&machine->program);

        if (opcode >= table->opcode_base) {
            opcode -= table->opcode_base;
            advance(machine, opcode / table->line_range);
            machine->row.line += (uint32_t)(table->line_base + (int)(opcode % table->line_range));
            return NEW_ROW;
        }
        outcome = opcode ? run_standard(machine, opcode) : run_extended(machine);
    }
    return outcome;
}

static bool read_header(struct line_table *table, struct cursor *section, struct file_lists *lists)
{
    struct cursor *header = &lists->bytes;
    unsigned operations = 1;

    table->program = take_unit(section, &lists->offset_bytes);
    lists->version = (unsigned)take_number(&table->program, 2);
    if (lists->version >= 5)
        take_bytes(&table->program, 2); /* the sizes of an address and a segment */
    *header = take_bytes(&table->program, take_number(&table->program, lists->offset_bytes));
    table->step_bytes = take_byte(header);
    if (lists->version >= 4)
        operations = take_byte(header); /* more than one only for VLIW */
    take_byte(header);                  /* default_is_stmt */
    table->line_base = (take_byte(header) ^ 0x80) - 0x80;
    table->line_range = take_byte(header);
    table->opcode_base = take_byte(header);
    table->operand_counts = take_bytes(header, table->opcode_base - 1ull);
    return !header->has_failed && lists->version >= 2 && lists->version <= 5 && operations == 1 &&
           table->line_range;
}

/* False if the program ends in the middle of it. */
static bool read_sequence(struct line_table *table, struct machine *machine)
{
    struct sequence sequence = {.first = table->bookmarks.count};
    enum outcome outcome;
    size_t rows = 0;

    machine->row = FIRST_ROW;
    while ((outcome = run_to_next_row(machine)) == NEW_ROW)
        if (rows++ % ROWS_PER_BOOKMARK == 0)
            PUSH(table->bookmarks,
                 (struct bookmark){machine->row, table->program.left - machine->program.left});
    if (!rows || outcome != END_OF_SEQUENCE)
        return !rows;
    sequence.count = table->bookmarks.count - sequence.first;
    sequence.head = table->bookmarks.items[sequence.first].row;
    sequence.start = sequence.head.address;
    sequence.end = machine->row.address;
    if (sequence.start < sequence.end)
        PUSH(table->sequences, sequence);
    return true;
}

bool read_line_table(struct line_table *table, const struct line_sections *sections,
                     uint64_t offset, const char *built_in)
{
    struct cursor section = sections->lines;
    struct machine machine = {.table = table};
    struct file_lists lists;
    bool ok = true;

    take_bytes(&section, offset);
    if (!read_header(table, &section, &lists) ||
        !read_line_files(&table->files, lists, sections, built_in))
        return false;
    for (machine.program = table->program; machine.program.left;)
        ok &= read_sequence(table, &machine);
    return ok && !machine.program.has_failed;
}

void free_line_table(struct line_table *table)
{
    free(table->bookmarks.items);
    free(table->sequences.items);
    free_line_files(&table->files);
}

/* Of several rows at one address, the last is about the instruction there. */
struct line_row line_row_at(const struct line_table *table, const struct sequence *sequence,
                            uint64_t address)
{
    size_t low = sequence->first + 1, high = sequence->first + sequence->count;
    struct machine machine = {.table = table, .program = table->program};
    struct line_row found;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (table->bookmarks.items[middle].row.address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    machine.row = table->bookmarks.items[low - 1].row;
    take_bytes(&machine.program, table->bookmarks.items[low - 1].offset);
    do
        found = machine.row;
    while (run_to_next_row(&machine) == NEW_ROW && machine.row.address <= address);
    return found;
}
