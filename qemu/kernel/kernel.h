/* The reference kernel's own interfaces. A KERNEL_SRC file may include this. */
#ifndef KERNEL_H
#define KERNEL_H

#include <kprof/kprof.h>

#include "../abi.h"
#include "cpu.h"
#include "machine.h"

#define ERROR_ENUMERATOR(name, number) name = (number),
enum {
    ABI_ERRORS(ERROR_ENUMERATOR)
};

#define PROCS_MAX 64
#define FILES_PER_PROC 16
#define USER_START 0x10000
#define USER_END 0x40000000
#define USER_STACK_BYTES 0x800000

#define LENGTH(array) (sizeof(array) / sizeof(array)[0])
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define PAGE_DOWN(address) ((address) & ~(uintptr_t)(PAGE_BYTES - 1))
#define PAGE_UP(address) PAGE_DOWN((address) + PAGE_BYTES - 1)
#define VIRTUAL(physical) ((void *)((uintptr_t)(physical) + KERNEL_BASE))
#define PHYSICAL(pointer) ((uintptr_t)(pointer)-KERNEL_BASE)

/* From the linker script. */
extern char text_start[], text_end[], kernel_end[];
extern const uint32_t build_id_note[];

struct spinlock {
    int held;
};

struct mutex {
    bool held; /* under proc_lock */
};

/* A process's memory. Heap and stack pages appear when first touched. */
struct space {
    uintptr_t *root;
    uintptr_t heap_start, heap_end;
};

enum proc_state {
    PROC_FREE,
    PROC_NEW,
    PROC_RUNNABLE,
    PROC_RUNNING,
    PROC_SLEEPING,
    PROC_ZOMBIE
};

struct proc {
    /* Under proc_lock. */
    enum proc_state state;
    int pid, status, signal;
    struct proc *parent;
    const void *channel;
    uint64_t wake_at;

    /* Its own. */
    char name[KPROF_LABEL_MAX + 1];
    unsigned uid;
    volatile unsigned phase; /* odd while it can be preempted in kernel code */
    struct space space;
    struct file *files[FILES_PER_PROC];
    struct kprof_process profil;
    uintptr_t saved_sp;
    struct fpu fpu;
    char stack[STACK_BYTES] __attribute__((aligned(16)));
};

static inline KPROF_UNTRACED struct frame *user_frame(struct proc *proc)
{
    return (struct frame *)(proc->stack + STACK_BYTES) - 1;
}

/* Returns whether they were on. Unlike irq_mask and irq_unmask, these two tell kprof. */
static inline bool irq_disable(void)
{
    bool were_on = irq_mask();

    if (were_on)
        kprof_irq_off();
    return were_on;
}

static inline void irq_enable(void)
{
    kprof_irq_on();
    irq_unmask();
}

/* The machine folder's duties, beside the inline ones in its machine.h. */
extern uint64_t cycles_hz;
extern char cpu_idle_end[], context_switch_end[];
extern void *boot_stack_top; /* for the next CPU to start, as is boot_main */
extern void (*boot_main)(void);
void machine_init(void);
void machine_start_silent_timer(unsigned hz); /* one that interrupts nobody */
void machine_init_cpu(struct cpu *cpu);
void machine_start_cpu(struct cpu *cpu, void *stack_top);
void machine_activate(struct proc *proc); /* its memory and kernel stack; null for none */
void machine_init_root(uintptr_t *root);
void machine_map_page(uintptr_t address, uintptr_t pte);
int machine_patch_text(void (*rewrite)(uintptr_t alias));
void machine_name_interrupts(void);
void frame_report_entry(const struct frame *frame); /* to kprof_trap_enter */
_Noreturn void machine_power_off(void);
void frame_read(const struct frame *frame, struct kprof_registers *registers);
/* Moves a sample back to where it fell due, if its interrupt was held off. */
void frame_undo_delay(const struct frame *frame, struct kprof_registers *registers);
struct frame *frame_of_stub(uintptr_t stub_sp);
void frame_init_user(struct frame *frame, uintptr_t pc, uintptr_t sp);
uintptr_t context_init(struct frame *frame); /* resumes in proc_first_run, then leaves by frame */
void context_switch(uintptr_t *save_sp, uintptr_t new_sp);
void fpu_init(struct fpu *fpu);
void fpu_save(struct fpu *fpu);
void fpu_restore(const struct fpu *fpu);
void cpu_idle(void); /* entered and left with interrupts off */
void uart_put(char byte);
int uart_get(void);        /* -1 if nothing has come */
void interrupt_self(void); /* leads to resume_user, once interrupts are on */
void proftimer_arm(uint64_t delay);
void proftimer_stop(void);
void proftimer_signal_first_cpu(void);
void proftimer_signal_other_cpus(void);

/* bootargs.c */
bool bootarg_is(const char *name, const char *value);
unsigned bootarg_number(const char *name, unsigned fallback);
void bootargs_check(void);

/* console.c */
__attribute__((format(printf, 1, 2))) void printk(const char *format, ...);
__attribute__((format(printf, 1, 2))) _Noreturn void panic(const char *format, ...);
long console_read(uintptr_t to, size_t bytes);
long console_write(uintptr_t from, size_t bytes);

/* disk.c */
struct inode;
void disk_init(void);
const char *disk_bootargs(void);
void disk_record_end(bool panicked, int status);
int inode_open(const char *path, unsigned flags, unsigned mode, struct inode **opened);
void inode_close(struct inode *inode);
void inode_info(const struct inode *inode, struct file_info *info);
long inode_read(struct inode *inode, void *to, size_t offset, size_t bytes);
long inode_write(struct inode *inode, const void *from, size_t offset, size_t bytes);
int disk_list(unsigned index, struct file_info *info);
int disk_unlink(const char *path);
int disk_rename(const char *from, const char *to);

/* elf.c */
#define SEGMENTS_MAX 8
struct segment {
    uintptr_t address, offset, file_bytes, memory_bytes;
    bool writable;
};
struct elf {
    uintptr_t entry, text_start, text_end;
    unsigned segment_count, build_id_bytes;
    struct segment segments[SEGMENTS_MAX];
    uint8_t build_id[32];
};
int elf_parse(struct inode *inode, uintptr_t lowest, uintptr_t highest, struct elf *elf);
struct kprof_image elf_image(const struct elf *elf, const char *name);

/* exec.c */
long exec_user(const char *path, uintptr_t argv, uintptr_t envp);
void exec_first(struct proc *proc);

/* file.c */
struct file *file_console(void);
struct file *file_share(struct file *file);
void file_release(struct file *file);
long fd_open(const char *path, unsigned flags, unsigned mode);
long fd_close(unsigned fd);
long fd_read(unsigned fd, uintptr_t to, size_t bytes);
long fd_write(unsigned fd, uintptr_t from, size_t bytes);
long fd_seek(unsigned fd, long offset, unsigned whence);
long fd_info(unsigned fd, uintptr_t to);
long fd_pipe(uintptr_t to);
long fd_dup2(unsigned fd, unsigned copy);

/* lock.c */
void spin_lock(struct spinlock *lock);
void spin_unlock(struct spinlock *lock);
void mutex_lock(struct mutex *mutex);
void mutex_unlock(struct mutex *mutex);

/* main.c */
_Noreturn void kernel_main(void);
_Noreturn void secondary_main(void);

/* module.c. A module's ELF entry point is the address of its descriptor. */
struct module {
    long (*run)(long n);
    void (*elsewhere)(void);
    const void *entry_sites, *exit_sites, *sites_end;
};
extern char module_entry_sites[], module_exit_sites[], module_sites_end[];
#define MODULE_SITES module_entry_sites, module_exit_sites, module_sites_end
long module_load(const char *path);
long module_unload(const char *name);
const struct module *module_loaded(void);
long module_run(long n, long *result);

/* page.c */
void *boot_alloc(size_t bytes);
void *page_alloc(void); /* zeroed, or null */
void page_free(void *page);

/* pipe.c */
struct pipe;
struct pipe *pipe_create(void);
void pipe_close(struct pipe *pipe, bool writer);
long pipe_read(struct pipe *pipe, uintptr_t to, size_t bytes);
long pipe_write(struct pipe *pipe, uintptr_t from, size_t bytes);

/* proc.c */
void proc_start_first(void);
void proc_first_run(void);
long proc_fork(void);
_Noreturn void proc_exit(int status);
long proc_wait(int pid, uintptr_t status_address);
long proc_kill(int pid, int signal);

/* profclock.c */
extern bool profclock_maskable;
extern volatile unsigned profclock_interrupts;
unsigned profclock_set_rate(unsigned hz);
void profclock_rearm(void);
void profclock_interrupt(struct frame *frame);

/* profile.c */
extern struct mutex profile_mutex; /* makes kprof's control calls wait for each other */
void profile_init(void);
void profile_read_frame(const struct frame *frame, struct kprof_registers *registers);
long profile_control(uintptr_t request);

/* sched.c */
extern struct spinlock proc_lock;
extern struct proc procs[PROCS_MAX];
_Noreturn void scheduler(void);
void sched_leave(enum proc_state state); /* with proc_lock held */
void sched_wake(struct proc *proc);      /* likewise */
void sched_tick(void);
void sleep_on(const void *channel, struct spinlock *lock);
void sleep_ms(unsigned milliseconds);
void wakeup(const void *channel);
void wakeup_locked(const void *channel);

/* string.c */
void *memcpy(void *to, const void *from, size_t bytes);
void *memmove(void *to, const void *from, size_t bytes);
void *memset(void *to, int byte, size_t bytes);
int memcmp(const void *a, const void *b, size_t bytes);
size_t strlen(const char *text);
int strcmp(const char *a, const char *b);
const char *base_name(const char *path);

/* syscall.c */
long syscall_dispatch(struct frame *frame);
long kbench_extra(long n); /* from KERNEL_SRC */

/* trap.c. Entered and left with interrupts off. */
void syscall_handler(struct frame *frame);
void page_fault(struct frame *frame, uintptr_t address, bool write);
void bad_trap(struct frame *frame, unsigned number);
void timer_tick(void);
void resume_user(struct frame *frame); /* ends every maskable interrupt */

/* vm.c */
bool space_create(struct space *space);
bool space_copy(struct space *to, const struct space *from);
void space_destroy(struct space *space);
void *space_map(struct space *space, uintptr_t address, bool writable);
uintptr_t space_touch(struct space *space, uintptr_t address, bool write);
long space_sbrk(struct space *space, long change);
void *user_bytes(uintptr_t address, bool write, size_t *bytes);
int peek_user(uintptr_t address, uintptr_t *word);
int copy_from_user(void *to, uintptr_t from, size_t bytes);
int copy_to_user(uintptr_t to, const void *from, size_t bytes);
long copy_string_from_user(char *to, uintptr_t from, size_t room);

#endif
