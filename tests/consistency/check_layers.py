"""check_layers.py ROOT: prints each violation of the table of layers in docs/architecture.md."""
import collections
import os
import pathlib
import re
import sys

MAX_FILES_PER_DIRECTORY = 25
UNLAYERED_DIRECTORIES = {"bench", "tests"}
UNMIRRORED_TEST_DIRECTORIES = {"consistency", "fixtures", "fuzz", "mta", "support"}


def read_table():
    """Returns {top directory: (its dependencies, its layers from the lowest)}, in row order."""
    text = pathlib.Path("docs/architecture.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (\w+)/ \|[^|]*\|([^|]*)\|([^|]*)\|$", text, re.MULTILINE)
    return {
        top: (dependencies.split(), [pathlib.Path(top, name) for name in names.split()])
        for top, dependencies, names in rows
    }


def list_sources():
    """Returns the .c and .h files. A directory without a local.mk, such as build/, is skipped."""
    makefiles = pathlib.Path().glob("*/local.mk")
    return sorted(path for makefile in makefiles for path in makefile.parent.rglob("*.[ch]"))


def check_row_order(table):
    for index, (top, (dependencies, _)) in enumerate(table.items()):
        for dependency in dependencies:
            if dependency not in list(table)[:index]:
                yield f"{top}/ depends on {dependency}/, which is not above it in the table"


def check_directories(table, sources):
    layers = {layer for _, row_layers in table.values() for layer in row_layers}
    file_counts = collections.Counter(path.parent for path in sources)
    for directory, file_count in file_counts.items():
        if directory not in layers and directory.parts[0] not in UNLAYERED_DIRECTORIES:
            yield f"{directory}/ is not in the table"
        if file_count > MAX_FILES_PER_DIRECTORY:
            yield f"{directory}/ has {file_count} .c and .h files, over {MAX_FILES_PER_DIRECTORY}"
    for directory in sorted(layers - file_counts.keys()):
        yield f"{directory}/ is in the table but has no sources"


def list_project_includes(path, table):
    text = path.read_text(encoding="utf-8")
    for delimiter, name in re.findall(r'^\s*#\s*include\s*(["<])([^">]+)', text, re.MULTILINE):
        header = pathlib.Path(name)
        if name != "config.h" and (delimiter == '"' or header.parts[0] in table):
            yield header


def check_includes(table, sources):
    for dependencies, layers in table.values():
        for path in (path for path in sources if path.parent in layers):
            allowed_layers = layers[: layers.index(path.parent) + 1]
            for header in list_project_includes(path, table):
                if header.parent not in allowed_layers and header.parts[0] not in dependencies:
                    yield f"{path} may not include {header}"


def check_test_directories(table):
    mirrored = {
        layer for top, (_, layers) in table.items() for layer in [pathlib.Path(top), *layers]
    }
    test_files = pathlib.Path("tests").rglob("*")
    directories = {path.parent for path in test_files if path.suffix in {".c", ".h", ".py", ".sh"}}
    for directory in sorted(directories):
        source_directory = pathlib.Path(*directory.parts[1:])
        is_exception = UNMIRRORED_TEST_DIRECTORIES.intersection(source_directory.parts[:1])
        if source_directory not in mirrored and not is_exception:
            yield f"{directory}/ mirrors no source directory"


def main():
    os.chdir(sys.argv[1])
    table = read_table()
    sources = list_sources()
    violations = [
        *check_row_order(table),
        *check_directories(table, sources),
        *check_includes(table, sources),
        *check_test_directories(table),
    ]
    for violation in violations:
        print(violation)
    return 1 if violations else 0


if __name__ == "__main__":
    sys.exit(main())
