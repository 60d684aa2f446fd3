#include "line_program.h"

#include <dwarf.h>

#define LAST_OPCODE 255

struct machine {
    struct line_table *table;
    struct cursor program, operand_counts;
    unsigned step_bytes, line_range, opcode_base;
    int line_base;
    struct line_row row;
    struct sequence sequence;
};

static void begin_sequence(struct machine *machine)
{
    machine->row = (struct line_row){.file = 1, .line = 1};
    machine->sequence = (struct sequence){.first = machine->table->rows.count};
}

/* Of several rows at one address, the last is about the instruction there. */
static void add_row(struct machine *machine)
{
    struct line_table *table = machine->table;
    struct sequence *sequence = &machine->sequence;

    if (!sequence->count) {
        sequence->head = machine->row;
        sequence->start = machine->row.address;
    } else if (table->rows.items[table->rows.count - 1].address == machine->row.address) {
        table->rows.items[table->rows.count - 1] = machine->row;
        return;
    }
    PUSH(table->rows, machine->row);
    sequence->count++;
}

static void run_extended(struct machine *machine)
{
    struct cursor operation = take_bytes(&machine->program, take_leb128(&machine->program, false));
    uint64_t opcode = take_number(&operation, 1);

    if (opcode == DW_LNE_set_address) {
        machine->row.address = take_number(&operation, (unsigned)operation.left);
    } else if (opcode == DW_LNE_end_sequence) {
        machine->sequence.end = machine->row.address;
        if (machine->sequence.count && machine->sequence.start < machine->sequence.end)
            PUSH(machine->table->sequences, machine->sequence);
        begin_sequence(machine);
    }
}

static void advance(struct machine *machine, uint64_t steps)
{
    machine->row.address += steps * machine->step_bytes;
}

static void run_standard(struct machine *machine, unsigned opcode)
{
    struct cursor *program = &machine->program;

    switch (opcode) {
    case DW_LNS_copy:
        add_row(machine);
        break;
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
        advance(machine, (LAST_OPCODE - machine->opcode_base) / machine->line_range);
        break;
    case DW_LNS_fixed_advance_pc:
        machine->row.address += take_number(program, 2);
        break;
    default:
        for (unsigned count = machine->operand_counts.at[opcode - 1]; count; count--)
            take_leb128(program, false);
    }
}

/* It skips the names of the files, which libdw reads. */
static bool read_header(struct machine *machine, struct cursor *section)
{
    unsigned offset_bytes;
    struct cursor header;
    uint64_t version, operations = 1;

    machine->program = take_unit(section, &offset_bytes);
    version = take_number(&machine->program, 2);
    if (version >= 5)
        take_bytes(&machine->program, 2); /* the sizes of an address and a segment */
    header = take_bytes(&machine->program, take_number(&machine->program, offset_bytes));
    machine->step_bytes = (unsigned)take_number(&header, 1);
    if (version >= 4)
        operations = take_number(&header, 1); /* more than one only for VLIW */
    take_bytes(&header, 1);                   /* default_is_stmt */
    machine->line_base = (int)(take_number(&header, 1) ^ 0x80) - 0x80;
    machine->line_range = (unsigned)take_number(&header, 1);
    machine->opcode_base = (unsigned)take_number(&header, 1);
    machine->operand_counts = take_bytes(&header, machine->opcode_base - 1ull);
    return !header.has_failed && version >= 2 && version <= 5 && operations == 1 &&
           machine->line_range;
}

bool read_line_program(struct line_table *table, struct cursor section, uint64_t offset)
{
    struct machine machine = {.table = table};

    take_bytes(&section, offset);
    if (!read_header(&machine, &section))
        return false;
    begin_sequence(&machine);
    while (machine.program.left) {
        unsigned opcode = (unsigned)take_number(&machine.program, 1);

        if (opcode >= machine.opcode_base) {
            opcode -= machine.opcode_base;
            advance(&machine, opcode / machine.line_range);
            machine.row.line += (uint32_t)(machine.line_base + (int)(opcode % machine.line_range));
            add_row(&machine);
        } else if (opcode) {
            run_standard(&machine, opcode);
        } else {
            run_extended(&machine);
        }
    }
    return !machine.program.has_failed && !machine.sequence.count;
}

const struct line_row *line_row_at(const struct line_table *table, const struct sequence *sequence,
                                   uint64_t address)
{
    size_t low = sequence->first + 1, high = sequence->first + sequence->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (table->rows.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return &table->rows.items[low - 1];
}
