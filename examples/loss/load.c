// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Workloads for the scripts beside this file.  Each causes an exact number of
 * events, in kernel functions that little else calls, so what a script did not
 * count is what it lost.
 *
 *   cc -O2 -pthread -o load load.c
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#define MAX_THREADS 1000

static long events;
static pthread_barrier_t start;

static void pin(long cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "cannot run on CPU %ld", cpu);
}

static void call(long count)
{
	while (count--)
		getsid(0);
}

/* Rests for four times as long, to stay clear of SystemTap's overload guard. */
static void call_and_rest(void)
{
	struct timespec before, after;

	clock_gettime(CLOCK_MONOTONIC, &before);
	call(1);
	clock_gettime(CLOCK_MONOTONIC, &after);
	usleep(4 * ((after.tv_sec - before.tv_sec) * 1000000 +
		    (after.tv_nsec - before.tv_nsec) / 1000));
}

/* Each timer falls due just after getsid() has been entered. */
static void ticks(void)
{
	const struct itimerspec soon = { .it_value.tv_nsec = 500000 };
	int timer = timerfd_create(CLOCK_MONOTONIC, 0);
	uint64_t expiries;

	pin(0);
	for (long i = 0; i < events; i++) {
		if (timerfd_settime(timer, 0, &soon, NULL))
			err(1, "timerfd");
		call_and_rest();
		if (read(timer, &expiries, sizeof(expiries)) < 0)
			err(1, "timerfd");
	}
}

static void *rival(void *number)
{
	long cpu = (long)number;

	pin(cpu);
	for (long i = 0; i < events; i += 2) {
		pthread_barrier_wait(&start);
		if (i + cpu < events)
			call_and_rest();
	}
	return NULL;
}

/* Stays in sigtimedwait() until every other sleeper is there too. */
static void *sleeper(void *unused)
{
	const struct timespec second = { .tv_sec = 1 };
	sigset_t none;

	sigemptyset(&none);
	pthread_barrier_wait(&start);
	sigtimedwait(&none, NULL, &second);
	return unused;
}

static void run_threads(void *(*body)(void *), long count)
{
	static pthread_t threads[MAX_THREADS];

	if (count > MAX_THREADS)
		errx(2, "at most %d threads", MAX_THREADS);
	pthread_barrier_init(&start, NULL, count);
	for (long i = 0; i < count; i++)
		if (pthread_create(&threads[i], NULL, body, (void *)i))
			errx(1, "cannot start a thread");
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
	const char *kind = "";

	if (argc == 3) {
		events = strtol(argv[2], NULL, 10);
		kind = events > 0 ? argv[1] : "";
	}
	if (!strcmp(kind, "calls")) {
		pin(0);
		call(events);
	} else if (!strcmp(kind, "ticks")) {
		ticks();
	} else if (!strcmp(kind, "rivals")) {
		run_threads(rival, 2);
	} else if (!strcmp(kind, "sleepers")) {
		run_threads(sleeper, events);
	} else {
		errx(2, "usage: load calls|ticks|rivals|sleepers COUNT");
	}
	fprintf(stderr, "load: caused %ld events\n", events);
	return 0;
}
