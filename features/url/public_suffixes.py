#!/usr/bin/env python3
"""Prints public_suffixes.inc from the Public Suffix List in libpsl's DAFSA format.

Usage: public_suffixes.py DAFSA_FILE VERSION

Debian's publicsuffix package ships that file, and psl-make-dafsa compiles one from
public_suffix_list.dat. The list decides registrable domains, so retrain after updating it.
"""
import pathlib
import sys
import textwrap

if len(sys.argv) != 3:
    sys.exit(__doc__)
dafsa = pathlib.Path(sys.argv[1]).read_bytes()
if not dafsa.startswith(b".DAFSA@PSL_0"):
    sys.exit(f"{sys.argv[1]}: not a DAFSA file of format 0")

print(f"""/*
 * The Public Suffix List, version {sys.argv[2]}, as a DAFSA. Made by public_suffixes.py.
 * Copyright the list's maintainers; its source form is at https://publicsuffix.org/list/.
 * This file is subject to the Mozilla Public License, v. 2.0: https://mozilla.org/MPL/2.0/.
 */""")
for line in textwrap.wrap(" ".join(f"{byte}," for byte in dafsa), 200):
    print(line.replace(" ", ""))
