/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The jiffies between looks for work, by our timers and by the stock one that wakes
 * the reader.  Output that waits in a packet anyway need not be made or read sooner.
 */
#ifndef DFR_COMPAT_PACE_H
#define DFR_COMPAT_PACE_H

#ifdef DFR_UNHURRIED
#define DFR_PACE (HZ / 25)
#ifndef STP_RELAY_TIMER_INTERVAL
#define STP_RELAY_TIMER_INTERVAL DFR_PACE
#endif
#else
#define DFR_PACE 1
#endif

#endif
