/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What we call of libbabeltrace2-ctf-writer.so.0, whose headers Debian's package leaves
 * out.  An int result is negative on failure, and an object is put when done with.
 */
#ifndef REPORT_BABELTRACE_H
#define REPORT_BABELTRACE_H

#include <stdint.h>

typedef struct bt_ctf_writer ctf_writer;
typedef struct bt_ctf_clock ctf_clock;
typedef struct bt_ctf_stream_class ctf_stream_class;
typedef struct bt_ctf_stream ctf_stream;
typedef struct bt_ctf_event_class ctf_event_class;
typedef struct bt_ctf_event ctf_event;
typedef struct bt_ctf_field_type ctf_type;
typedef struct bt_ctf_field ctf_field;

void bt_ctf_object_put_ref(void *object);
int bt_ctf_identifier_is_valid(const char *name);

ctf_writer *bt_ctf_writer_create(const char *folder);
int bt_ctf_writer_add_clock(ctf_writer *writer, ctf_clock *clock);
ctf_stream *bt_ctf_writer_create_stream(ctf_writer *writer,
					ctf_stream_class *class);
void bt_ctf_writer_flush_metadata(ctf_writer *writer);

ctf_clock *bt_ctf_clock_create(const char *name);
int bt_ctf_clock_set_is_absolute(ctf_clock *clock, int since_1970);
int bt_ctf_clock_set_offset_s(ctf_clock *clock, int64_t seconds);
int bt_ctf_clock_set_offset(ctf_clock *clock, int64_t ticks);
int bt_ctf_clock_set_time(ctf_clock *clock, int64_t ns);

ctf_stream_class *bt_ctf_stream_class_create(const char *name);
int bt_ctf_stream_class_set_clock(ctf_stream_class *class, ctf_clock *clock);
int bt_ctf_stream_class_set_event_context_type(ctf_stream_class *class,
					       ctf_type *type);
int bt_ctf_stream_class_add_event_class(ctf_stream_class *class,
					ctf_event_class *events);

int bt_ctf_stream_append_event(ctf_stream *stream, ctf_event *event);
void bt_ctf_stream_append_discarded_events(ctf_stream *stream, uint64_t count);
int bt_ctf_stream_flush(ctf_stream *stream);

ctf_event_class *bt_ctf_event_class_create(const char *name);
int bt_ctf_event_class_add_field(ctf_event_class *class, ctf_type *type,
				 const char *name);

ctf_event *bt_ctf_event_create(ctf_event_class *class);
ctf_field *bt_ctf_event_get_stream_event_context(ctf_event *event);
ctf_field *bt_ctf_event_get_payload_field(ctf_event *event);

ctf_type *bt_ctf_field_type_integer_create(unsigned int bits);
int bt_ctf_field_type_integer_set_is_signed(ctf_type *type, int is_signed);
int bt_ctf_field_type_integer_set_base(ctf_type *type, int base);
ctf_type *bt_ctf_field_type_string_create(void);
ctf_type *bt_ctf_field_type_structure_create(void);
int bt_ctf_field_type_structure_add_field(ctf_type *structure, ctf_type *type,
					  const char *name);

ctf_field *bt_ctf_field_structure_get_field_by_index(ctf_field *structure,
						     uint64_t index);
int bt_ctf_field_integer_signed_set_value(ctf_field *field, int64_t value);
int bt_ctf_field_integer_unsigned_set_value(ctf_field *field, uint64_t value);
int bt_ctf_field_string_set_value(ctf_field *field, const char *value);

#endif
