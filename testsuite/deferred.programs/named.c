// SPDX-License-Identifier: GPL-2.0-or-later
/* Calls hot() three times, and shows the kernel the addresses of two functions. */
#include <fcntl.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#ifndef EXPORTED
#define EXPORTED exported
#endif
/* As in names.stp. */
#define TELLING_SIZE 12345

int hot(int n);
int EXPORTED(void);

APART int hot(int n)
{
	__asm__ volatile("");
	return n + 1;
}

APART int EXPORTED(void)
{
	return 1;
}

APART static int hidden(void)
{
	return 2;
}

/* /dev/null reads nothing. */
APART static int show(int fd, const void *address)
{
	return write(fd, address, TELLING_SIZE) != TELLING_SIZE;
}

int main(void)
{
	int fd = open("/dev/null", O_WRONLY);

	return hot(hot(hot(0))) != 3 || show(fd, EXPORTED) || show(fd, hidden);
}
