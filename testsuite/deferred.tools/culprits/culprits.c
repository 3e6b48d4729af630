// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Plants three causes of late wake-ups on one CPU, in turn: a slow interrupt
 * handler, a thread with preemption off, and a long softirq.
 */
#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/irq_work.h>
#include <linux/kthread.h>
#include <linux/ktime.h>
#include <linux/module.h>

static unsigned int cpu = 1, hold_us = 900, pause_ms = 20;
module_param(cpu, uint, 0);
module_param(hold_us, uint, 0);
module_param(pause_ms, uint, 0);

static struct task_struct *thread;
static int irq;

/* Inlined, so that the culprit is the innermost frame of a stack. */
static __always_inline void hold_cpu(void)
{
	ktime_t until = ktime_add_us(ktime_get(), hold_us);

	while (ktime_before(ktime_get(), until))
		;
}

static irqreturn_t culprit_irq_handler(int number, void *unused)
{
	hold_cpu();
	return IRQ_HANDLED;
}

/* The line has no device behind it, so raise it from a real interrupt. */
static void raise_irq(struct irq_work *work)
{
	generic_handle_irq(irq);
}

static struct irq_work irq_source = IRQ_WORK_INIT_HARD(raise_irq);

static noinline void culprit_preempt_off(void)
{
	preempt_disable();
	hold_cpu();
	preempt_enable();
}

static void culprit_tasklet(struct tasklet_struct *unused)
{
	hold_cpu();
}

static DECLARE_TASKLET(tasklet, culprit_tasklet);

static void pause(void)
{
	usleep_range(pause_ms * 1000, pause_ms * 1000 + 1);
}

static int plant(void *unused)
{
	while (!kthread_should_stop()) {
		pause();
		irq_work_queue(&irq_source);
		pause();
		culprit_preempt_off();
		pause();
		local_bh_disable();
		tasklet_schedule(&tasklet);
		local_bh_enable();
	}
	return 0;
}

static int __init culprits_init(void)
{
	int error;

	if (cpu >= nr_cpu_ids || !cpu_online(cpu))
		return -EINVAL;
	/* With no owner, or requesting the line would pin this module. */
	irq = __irq_alloc_descs(-1, 1, 1, NUMA_NO_NODE, NULL, NULL);
	if (irq < 0)
		return irq;
	irq_set_chip_and_handler(irq, &dummy_irq_chip, handle_simple_irq);
	irq_clear_status_flags(irq, IRQ_NOREQUEST);
	error = request_irq(irq, culprit_irq_handler, IRQF_NO_THREAD,
			    "culprit-irq", NULL);
	if (error)
		goto free_desc;

	thread = kthread_create(plant, NULL, "culprit-thread");
	if (IS_ERR(thread)) {
		error = PTR_ERR(thread);
		goto free_line;
	}
	kthread_bind(thread, cpu);
	wake_up_process(thread);
	return 0;

free_line:
	free_irq(irq, NULL);
free_desc:
	irq_free_desc(irq);
	return error;
}

static void __exit culprits_exit(void)
{
	kthread_stop(thread);
	irq_work_sync(&irq_source);
	tasklet_kill(&tasklet);
	free_irq(irq, NULL);
	irq_free_desc(irq);
}

module_init(culprits_init);
module_exit(culprits_exit);
MODULE_DESCRIPTION("Planted causes of wake-up latency");
MODULE_LICENSE("GPL");
