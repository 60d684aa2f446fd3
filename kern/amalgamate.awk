# Joins the sources into kprof.h or kprof.c, or into a program's one file that needs neither:
#
#     awk -f kern/amalgamate.awk -v traits='arch/NAME/traits.h...' [-v header=1] FILE...
#     awk -f kern/amalgamate.awk -v traits=... -v program=NAME [-v hooked='FILE...'] FILE...
#
# Each included file is copied in at its first use. What comes from a CPU's folder is wrapped in
# that folder's macro; arch/cpu_table.h describes those.

function normal(path) {
    while (sub(/[^\/.]+\/\.\.\//, "", path))
        continue
    return path
}

# The name of the CPU's folder that holds path, or "".
function cpu_of(path,    part) {
    return split(path, part, "/") == 3 && part[1] == "arch" ? part[2] : ""
}

function open_condition(cpu) {
    gsub(/-/, "_", cpu)
    print "\n#ifdef KPROF_ARCH_" toupper(cpu)
}

function copy(path, cpu,    line, folder, word, status) {
    folder = path
    sub(/[^\/]*$/, "", folder)
    printf "\n/* ---- %s ---- */\n", path
    while ((status = getline line < path) > 0) {
        sub(/__has_include\("[^"]*"\)/, "1", line)
        if (line ~ /^#include "/ && split(line, word, "\""))
            include(normal(folder word[2]), cpu)
        else if (line ~ /^#include <kprof\// && split(line, word, /[<>]/))
            include("include/" word[2], cpu)
        else if (line ~ /^#include KPROF_/ && split(line, word, " "))
            include_for_each_cpu(folder, word[2])
        else
            print line
    }
    if (status < 0) {
        print "amalgamate.awk: cannot read " path > "/dev/stderr"
        exit 1
    }
    close(path)
}

# A file that was copied for one CPU is hidden from the others, so they get it again.
function include(path, cpu) {
    if (!cpu)
        cpu = cpu_of(path)
    if ((!header && !program && path ~ /^include\//) || ("", path) in seen || (cpu, path) in seen)
        return
    seen[cpu, path] = 1
    copy(path, cpu)
}

# For `#include MACRO`: the file that each CPU's traits.h names with that macro.
function include_for_each_cpu(folder, macro,    file, count, number, line, word) {
    count = split(traits, file, " ")
    for (number = 1; number <= count; number++) {
        while ((getline line < file[number]) > 0) {
            if (index(line, "#define " macro " ") != 1)
                continue
            split(line, word, "\"")
            open_condition(cpu_of(file[number]))
            include(normal(folder word[2]), cpu_of(file[number]))
            print "#endif"
        }
        close(file[number])
    }
}

function add_source(path) {
    if (cpu_of(path))
        open_condition(cpu_of(path))
    include(path)
    if (cpu_of(path))
        print "#endif"
}

# The hooked files are those that a hook reaches, which must use no floating-point register.
function join_program(    file, count, number) {
    print "#ifndef _POSIX_C_SOURCE\n#define _POSIX_C_SOURCE 200809L\n#endif"
    print "\n/* Clang takes a header's inline functions for this file's own. */"
    print "#pragma GCC diagnostic ignored \"-Wunused-function\""
    if (program == "kgmon") {
        print "\n/* Where programs and the kernel are one image, kprof.c has these names too. */"
        for (number = split("open write close stream_line", file, " "); number; number--)
            print "#define kprof_text_" file[number] " kgmon_text_" file[number]
    }
    include("include/kprof/features.h")
    if ((count = split(hooked, file, " "))) {
        print "#include <stddef.h>\n#include <stdint.h>"
        include("kern/target.h")
        print "\nKPROF_BEGIN_TARGET"
        for (number = 1; number <= count; number++)
            add_source(file[number])
        print "\nKPROF_END_TARGET"
    }
    for (number = 1; number < ARGC; number++)
        include(ARGV[number])
}

BEGIN {
    print "/*\n * " (program ? program : "kprof") ", joined from its sources by `make dist`. The porting guide tells how to use it.\n *"
    if (header)
        print " * The macros that pick features come first, then the errors, then kprof_config and the calls.\n *"
    while ((getline line < "LICENSE") > 0)
        print (line == "" ? " *" : " * " line)
    print " */"
    if (program) {
        join_program()
        exit
    }
    if (!header) {
        print "#include \"kprof.h\""
        include("kern/target.h")
        print "\nKPROF_BEGIN_TARGET"
        for (number = 1; number < ARGC; number++)
            add_source(ARGV[number])
        print "\nKPROF_END_TARGET"
        exit
    }
    include("include/kprof/features.h")
    print "\n#ifndef __ASSEMBLER__"
    # Ahead of kprof_empty_function, because at -O0 GCC keeps the order of the source.
    print "\n/* With -DKPROF_ADD_EXIT_HOOKS, this file does the work of kprof/exit_hook.h. */"
    print "#ifdef KPROF_ADD_EXIT_HOOKS"
    include("include/kprof/exit_hook.h")
    print "#endif"
    for (number = 1; number < ARGC; number++)
        include(ARGV[number])
    print "#else"
    include("include/kprof/asm.h")
    print "#endif"
    exit
}
