/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a run must do to meet a fault, for the registry's rows. */
#ifndef DRIVER_CONDITIONS_H
#define DRIVER_CONDITIONS_H

#include "registry.h"

bool run_makes_module(const struct run *run);
bool run_shares_rotated_files(const struct run *run);
bool run_rotates_from_worker(const struct run *run);
bool run_detaches(const struct run *run);
bool run_is_bulk(const struct run *run);
bool run_has_server_read_types(const struct run *run);
bool run_names_user_addresses(const struct run *run);
bool run_names_disks(const struct run *run);
/* This one starts stap. */
bool run_merges_named_handler(const struct run *run);

#endif
