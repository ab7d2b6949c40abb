/* The table of settings: the name, type, default and validation of each. Private to settings/. */
#pragma once

#include "settings/settings.h"

extern const Setting settings_table[];
extern const size_t settings_table_length;
#define SETTINGS_TABLE_END (settings_table + settings_table_length)

/* The overrides of one [RECIPIENT] section: a value of Settings.sections. */
typedef struct {
    RecipientRule rule; /* Only the fields marked in `is_set` are valid. */
    bool is_set[];      /* One flag per row of settings_table. */
} Section;

/* Returns true if `setting` is a field of RecipientRule, so that a section may override it. */
bool setting_belongs_to_rule(const Setting *setting);

/* Each returns the address of the field that stores `setting`. */
void *settings_get_field(const Settings *settings, const Setting *setting);
void *rule_get_field(const RecipientRule *rule, const Setting *setting);
