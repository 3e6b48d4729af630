// SPDX-License-Identifier: GPL-2.0-or-later
#include "watcher.h"

#include "files.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static bool take_pending(int signal_number)
{
	const struct timespec no_wait = { 0 };
	sigset_t one;

	sigemptyset(&one);
	sigaddset(&one, signal_number);
	return sigtimedwait(&one, NULL, &no_wait) == signal_number;
}

static G_GNUC_NORETURN void watch(int socket, const char *folder)
{
	unsigned char byte;

	/* Whoever reads the driver's output must not wait for us. */
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		close(fd);
	while (read(socket, &byte, 1) == 1) {
		byte = take_pending(byte);
		send(socket, &byte, 1, MSG_NOSIGNAL);
	}
	tree_remove(folder);
	_exit(0);
}

bool watcher_start(struct watcher *watcher, const char *folder)
{
	sigset_t all, before;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return false;
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	watcher->pid = fork();
	if (!watcher->pid) {
		close(ends[0]);
		watch(ends[1], folder);
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	close(ends[1]);
	watcher->socket = ends[0];
	return watcher->pid > 0;
}

/*
 * Linux signals a group's newest members first, so the watcher has it by now.
 */
bool watcher_saw(const struct watcher *watcher, int signal_number)
{
	unsigned char byte = (unsigned char)signal_number;

	return send(watcher->socket, &byte, 1, MSG_NOSIGNAL) == 1 &&
	       read(watcher->socket, &byte, 1) == 1 && byte;
}

void watcher_stop(struct watcher *watcher)
{
	if (watcher->pid <= 0)
		return;
	kill(watcher->pid, SIGKILL);
	waitpid(watcher->pid, NULL, 0);
	close(watcher->socket);
	watcher->pid = 0;
}
