/* phishweir quarantine review: lists the labels that recipients have proposed. */
#pragma once

int quarantine_run_review(int argc, char **argv);
