// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A kprobe on vfs_read with no tracer behind it.  The steps build on each
 * other, up to the split handler of 2007:
 *
 *	bare	counts the workload's reads: the least that any tracer can cost
 *	collect	also allocates an item, and copies registers, task and time
 *	queue	also hands the item to a work queue
 *
 * Queueing work from a probe can deadlock in scheduler code; vfs_read is safe.
 */
#include <linux/kprobes.h>
#include <linux/llist.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>
#include <linux/workqueue.h>

#define WANTED_SIZE 77
#define MAX_POINTS 1000

struct item {
	union {
		struct work_struct work;
		struct llist_node node;
	};
	struct pt_regs regs;
	u64 time;
	pid_t pid;
	char comm[TASK_COMM_LEN];
};

static char *step = "bare";
module_param(step, charp, 0444);
MODULE_PARM_DESC(step, "bare, collect or queue");

static unsigned int points = 1;
module_param(points, uint, 0444);
MODULE_PARM_DESC(points, "probes in all; the rest go on bench_points");

static DEFINE_PER_CPU(unsigned long, arrived);
static LLIST_HEAD(collected);
static struct workqueue_struct *queue;
static struct kprobe probes[MAX_POINTS], *probe_list[MAX_POINTS];
static char symbols[MAX_POINTS][24];

static int get_arrived(char *buffer, const struct kernel_param *parameter)
{
	unsigned long sum = 0;
	int cpu;

	if (queue)
		flush_workqueue(queue);
	for_each_possible_cpu(cpu)
		sum += per_cpu(arrived, cpu);
	return sysfs_emit(buffer, "%lu\n", sum);
}

static const struct kernel_param_ops arrived_ops = { .get = get_arrived };
module_param_cb(arrived, &arrived_ops, NULL, 0444);

static __always_inline bool wanted(struct pt_regs *regs)
{
	return regs->dx == WANTED_SIZE;
}

static struct item *collect(struct pt_regs *regs)
{
	struct item *item;

	if (!wanted(regs))
		return NULL;
	item = kmalloc(sizeof(*item), GFP_ATOMIC);
	if (!item)
		return NULL;
	item->regs = *regs;
	item->time = ktime_get_real_fast_ns();
	item->pid = current->tgid;
	memcpy(item->comm, current->comm, sizeof(item->comm));
	return item;
}

static void run_item(struct work_struct *work)
{
	struct item *item = container_of(work, struct item, work);

	if (wanted(&item->regs))
		this_cpu_inc(arrived);
	kfree(item);
}

static int on_bare(struct kprobe *probe, struct pt_regs *regs)
{
	if (wanted(regs))
		this_cpu_inc(arrived);
	return 0;
}

static int on_collect(struct kprobe *probe, struct pt_regs *regs)
{
	struct item *item = collect(regs);

	if (item) {
		llist_add(&item->node, &collected);
		this_cpu_inc(arrived);
	}
	return 0;
}

static int on_queue(struct kprobe *probe, struct pt_regs *regs)
{
	struct item *item = collect(regs);

	if (item) {
		INIT_WORK(&item->work, run_item);
		queue_work(queue, &item->work);
	}
	return 0;
}

static kprobe_pre_handler_t find_handler(void)
{
	if (!strcmp(step, "bare"))
		return on_bare;
	if (!strcmp(step, "collect"))
		return on_collect;
	if (!strcmp(step, "queue"))
		return on_queue;
	return NULL;
}

static int __init bench_kprobe_init(void)
{
	kprobe_pre_handler_t handler = find_handler();
	unsigned int i;
	int error;

	if (!handler || !points || points > MAX_POINTS)
		return -EINVAL;

	/* vfs_read comes first, and so last in its chain, as under stap. */
	for (i = 0; i < points; i++) {
		snprintf(symbols[i], sizeof(symbols[i]), "bench_point_%04u", i);
		probes[i].symbol_name = i ? symbols[i] : "vfs_read";
		probes[i].pre_handler = handler;
		probe_list[i] = &probes[i];
	}

	queue = alloc_workqueue("bench_kprobe", 0, 0);
	if (!queue)
		return -ENOMEM;
	error = register_kprobes(probe_list, (int)points);
	if (error)
		destroy_workqueue(queue);
	return error;
}

static void __exit bench_kprobe_exit(void)
{
	struct item *item, *next;

	unregister_kprobes(probe_list, (int)points);
	destroy_workqueue(queue);
	llist_for_each_entry_safe(item, next, llist_del_all(&collected), node)
		kfree(item);
}

module_init(bench_kprobe_init);
module_exit(bench_kprobe_exit);
MODULE_DESCRIPTION("A bare kprobe, for the benchmarks");
MODULE_LICENSE("GPL");
