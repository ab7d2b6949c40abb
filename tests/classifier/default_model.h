/* cmocka's group fixtures for tests whose state is the shipped Model. */
#pragma once

int open_default_model(void **state);
int close_default_model(void **state);
