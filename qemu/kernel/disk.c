/*
 * The RAM file system. The launcher lays it out before boot and reads it back afterwards, so
 * files survive a panic or a time-out; qemu/launcher/disk.py mirrors these structures.
 *
 * There are no directories. A name without a slash is in the working directory.
 */
#include "kernel.h"

#define DISK_MAGIC 0x6b646973
#define BLOCK_BYTES 16384
#define BLOCKS ((DISK_END - DISK_START) / BLOCK_BYTES)
#define FILE_BLOCKS (BLOCK_BYTES / sizeof(uint32_t))
#define INODES 256

enum disk_state {
    DISK_RUNNING,
    DISK_HALTED,
    DISK_PANICKED
};

struct inode {
    uint32_t size, owner, mode, opens;
    uint32_t index; /* a block of block numbers, or 0 for a free inode */
    char name[PATH_BYTES];
};

struct superblock {
    uint32_t magic, state, status;
    uint32_t untouched, free_list; /* block numbers */
    char bootargs[1004];
    struct inode inodes[INODES];
};

static struct superblock *const disk = VIRTUAL(DISK_START);
static struct spinlock disk_lock;

void disk_init(void)
{
    if (disk->magic != DISK_MAGIC)
        panic("no RAM disk; start this kernel with `make run`");
}

const char *disk_bootargs(void)
{
    return disk->bootargs;
}

void disk_record_end(bool panicked, int status)
{
    disk->status = (uint32_t)status;
    disk->state = panicked ? DISK_PANICKED : DISK_HALTED;
}

static uint32_t *block_at(uint32_t block)
{
    return VIRTUAL(DISK_START + block * BLOCK_BYTES);
}

static uint32_t block_alloc(void)
{
    uint32_t block = disk->free_list;

    if (block)
        disk->free_list = *block_at(block);
    else if (disk->untouched < BLOCKS)
        block = disk->untouched++;
    if (block)
        memset(block_at(block), 0, BLOCK_BYTES);
    return block;
}

static void block_free(uint32_t *block)
{
    if (!*block)
        return;
    *block_at(*block) = disk->free_list;
    disk->free_list = *block;
    *block = 0;
}

static void truncate_inode(struct inode *inode)
{
    for (size_t block = 0; block * BLOCK_BYTES < inode->size; block++)
        block_free(&block_at(inode->index)[block]);
    inode->size = 0;
}

static void free_if_unused(struct inode *inode)
{
    if (inode->opens || inode->name[0])
        return;
    truncate_inode(inode);
    block_free(&inode->index);
}

static void drop_name(struct inode *inode)
{
    inode->name[0] = 0;
    free_if_unused(inode);
}

static const char *plain_name(const char *path)
{
    while (path[0] == '.' && path[1] == '/')
        path += 2;
    return path;
}

static struct inode *find_inode(const char *path)
{
    path = plain_name(path);
    for (struct inode *inode = disk->inodes; *path && inode < disk->inodes + INODES; inode++)
        if (inode->index && strcmp(inode->name, path) == 0)
            return inode;
    return NULL;
}

static bool can_be_created(const char *path)
{
    const char *name = base_name(path);

    path = plain_name(path);
    if (!*name || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return false;
    return name == path || (name == path + 5 && memcmp(path, "/tmp/", 5) == 0);
}

static void set_name(struct inode *inode, const char *path)
{
    path = plain_name(path);
    memcpy(inode->name, path, strlen(path) + 1);
}

static bool is_owner(const struct inode *inode)
{
    return this_proc()->uid == 0 || this_proc()->uid == inode->owner;
}

static int create_inode(const char *path, unsigned mode, struct inode **created)
{
    struct inode *inode = disk->inodes;

    if (!can_be_created(path))
        return -ENOENT;
    while (inode < disk->inodes + INODES && inode->index)
        inode++;
    if (inode == disk->inodes + INODES)
        return -ENOSPC;
    *inode = (struct inode){.owner = this_proc()->uid, .mode = mode & 0755, .index = block_alloc()};
    if (!inode->index)
        return -ENOSPC;
    set_name(inode, path);
    *created = inode;
    return 0;
}

/* Only its owner may write a file. Others may read it if its mode says so. */
int inode_open(const char *path, unsigned flags, unsigned mode, struct inode **opened)
{
    bool changes = flags & (OPEN_ACCESS | OPEN_TRUNCATE);
    int error = 0;

    spin_lock(&disk_lock);
    *opened = find_inode(path);
    if (!*opened)
        error = flags & OPEN_CREATE ? create_inode(path, mode, opened) : -ENOENT;
    else if (flags & OPEN_EXCLUSIVE)
        error = -EEXIST;
    else if (!is_owner(*opened) && (changes || !((*opened)->mode & 04)))
        error = -EACCES;
    if (!error) {
        (*opened)->opens++;
        if (flags & OPEN_TRUNCATE)
            truncate_inode(*opened);
    }
    spin_unlock(&disk_lock);
    return error;
}

void inode_close(struct inode *inode)
{
    spin_lock(&disk_lock);
    inode->opens--;
    free_if_unused(inode);
    spin_unlock(&disk_lock);
}

void inode_info(const struct inode *inode, struct file_info *info)
{
    spin_lock(&disk_lock);
    *info = (struct file_info){FILE_DISK, inode->size, inode->owner, inode->mode, ""};
    memcpy(info->name, inode->name, strlen(inode->name));
    spin_unlock(&disk_lock);
}

long inode_read(struct inode *inode, void *to, size_t offset, size_t bytes)
{
    spin_lock(&disk_lock);
    bytes = offset < inode->size ? MIN(bytes, inode->size - offset) : 0;
    for (size_t done = 0, chunk; done < bytes; done += chunk, offset += chunk) {
        uint32_t block = block_at(inode->index)[offset / BLOCK_BYTES];

        chunk = MIN(bytes - done, BLOCK_BYTES - offset % BLOCK_BYTES);
        if (block)
            memcpy((char *)to + done, (char *)block_at(block) + offset % BLOCK_BYTES, chunk);
        else
            memset((char *)to + done, 0, chunk);
    }
    spin_unlock(&disk_lock);
    return (long)bytes;
}

/* Writes up to the end of one block. */
long inode_write(struct inode *inode, const void *from, size_t offset, size_t bytes)
{
    uint32_t *block;
    long result = -ENOSPC;

    if (offset >= FILE_BLOCKS * BLOCK_BYTES)
        return -EFBIG;
    bytes = MIN(bytes, BLOCK_BYTES - offset % BLOCK_BYTES);
    spin_lock(&disk_lock);
    block = &block_at(inode->index)[offset / BLOCK_BYTES];
    if (!*block)
        *block = block_alloc();
    if (*block) {
        memcpy((char *)block_at(*block) + offset % BLOCK_BYTES, from, bytes);
        if (offset + bytes > inode->size)
            inode->size = (uint32_t)(offset + bytes);
        result = (long)bytes;
    }
    spin_unlock(&disk_lock);
    return result;
}

/* Describes the first file at or after `index`, and returns the index after it. */
int disk_list(unsigned index, struct file_info *info)
{
    for (; index < INODES; index++) {
        inode_info(&disk->inodes[index], info);
        if (info->name[0])
            return (int)index + 1;
    }
    return -ENOENT;
}

int disk_unlink(const char *path)
{
    struct inode *inode;
    int error;

    spin_lock(&disk_lock);
    inode = find_inode(path);
    error = !inode ? -ENOENT : is_owner(inode) ? 0 : -EACCES;
    if (!error)
        drop_name(inode);
    spin_unlock(&disk_lock);
    return error;
}

int disk_rename(const char *from, const char *to)
{
    struct inode *inode, *replaced;
    int error = 0;

    spin_lock(&disk_lock);
    inode = find_inode(from);
    replaced = find_inode(to);
    if (!inode || !can_be_created(to)) {
        error = -ENOENT;
    } else if (!is_owner(inode) || (replaced && !is_owner(replaced))) {
        error = -EACCES;
    } else if (replaced != inode) {
        if (replaced)
            drop_name(replaced);
        set_name(inode, to);
    }
    spin_unlock(&disk_lock);
    return error;
}
