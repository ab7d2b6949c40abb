#!/usr/bin/env python3
"""Prints html_entities.inc from the HTML standard's table, which Python carries."""
import html.entities

print("/* HTML's named character references, sorted by name. Made by html_entities.py. */")
line = ""
for name, text in sorted(html.entities.html5.items()):
    row = '{"%s",{%s}},' % (name, ",".join(str(ord(c)) for c in text))
    if len(line + row) > 160:
        print(line)
        line = ""
    line += row
print(line)
