"""Writes Outlook .msg files, TNEF streams and CMS SignedData for tests and benchmarks.

A message is a dictionary from MAPI property tags to values, with optional "attachments" and
"recipients" lists of such dictionaries. Run as a program, it writes its fixtures to a directory.
"""
import binascii
import pathlib
import struct
import sys

SUBJECT, HEADERS, PLAIN, RTF, HTML = 0x0037001F, 0x007D001F, 0x1000001F, 0x10090102, 0x10130102
DATA, EMBEDDED, LONG_NAME, MEDIA_TYPE = 0x37010102, 0x3701000D, 0x3707001F, 0x370E001F
INTERNET_CODE_PAGE, LOCALE, MESSAGE_CODE_PAGE = 0x3FDE0003, 0x3FF10003, 0x3FFD0003
END_OF_CHAIN, UNUSED = 0xFFFFFFFE, 0xFFFFFFFF


def pad_bytes(data, alignment, filler=b"\0"):
    return data + filler * (-len(data) % alignment)


def pack_integers(values):
    return struct.pack(f"<{len(values)}I", *values)


def make_ole(tree, sector_size=512):
    """Returns a compound file. `tree` maps each name to a stream's bytes or a storage's tree."""
    sectors, table, mini_sectors, mini_table = bytearray(), [], bytearray(), []

    def add_chain(data, content=sectors, chain=table, size=sector_size):
        if not data:
            return END_OF_CHAIN
        first = len(chain)
        content += pad_bytes(data, size)
        chain += [*range(first + 1, len(content) // size), END_OF_CHAIN]
        return first

    entries = [{"name": "Root Entry", "type": 5, "value": tree}]
    for entry in entries:
        value = entry["value"]
        if isinstance(value, dict):
            children = [{"name": name, "type": 1 if isinstance(value[name], dict) else 2,
                         "value": value[name]}
                        for name in sorted(value, key=lambda name: (len(name), name.upper()))]
            entry["child"] = len(entries) if children else UNUSED
            for index, child in enumerate(children[:-1]):
                child["right"] = len(entries) + index + 1
            entries += children
        else:
            entry["size"] = len(value)
            entry["start"] = (add_chain(value) if len(value) >= 4096
                              else add_chain(value, mini_sectors, mini_table, 64))
    entries[0].update(start=add_chain(bytes(mini_sectors)), size=len(mini_sectors))
    mini_table_data = pad_bytes(pack_integers(mini_table), sector_size, b"\xff")
    mini_table_start = add_chain(mini_table_data)
    directory_start = add_chain(b"".join(struct.pack(
        "<64sH2B3I28xQIQ", entry["name"].encode("utf-16le"), 2 * len(entry["name"]) + 2,
        entry["type"], 1, UNUSED, entry.get("right", UNUSED), entry.get("child", UNUSED),
        (entry["type"] == 1) * 134000000000000000, entry.get("start", 0), entry.get("size", 0))
        for entry in entries))

    # The header lists 109 sectors of the allocation table, and a chain of sectors lists the rest.
    per_sector = sector_size // 4
    table_count = len(table) // (per_sector - 2) + 1
    list_count = -(-max(table_count - 109, 0) // (per_sector - 1))
    indexes = [*range(len(table), len(table) + table_count)]
    list_start = len(table) + table_count
    table += [0xFFFFFFFD] * table_count + [0xFFFFFFFC] * list_count
    sectors += pack_integers(table).ljust(table_count * sector_size, b"\xff")
    for index in range(list_count):
        listed = indexes[109 + index * (per_sector - 1):][:per_sector - 1]
        sectors += pack_integers(listed).ljust(sector_size - 4, b"\xff") + pack_integers(
            [list_start + index + 1 if index + 1 < list_count else END_OF_CHAIN])
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H10x8I", 62, 3 if sector_size == 512 else 4, 0xFFFE, sector_size.bit_length() - 1, 6,
        table_count, directory_start, 0, 4096, mini_table_start,
        len(mini_table_data) // sector_size, list_start if list_count else END_OF_CHAIN, list_count)
    header = (header + pack_integers(indexes[:109])).ljust(512, b"\xff")
    return pad_bytes(header, sector_size) + bytes(sectors)


def encode_value(value):
    return value.encode("utf-16le") if isinstance(value, str) else value


def make_storage(properties, header_size):
    storage, entries = {}, bytes(header_size)
    for tag, value in properties.items():
        if isinstance(value, list):
            kind = "attach" if tag == "attachments" else "recip"
            storage.update({f"__{kind}_version1.0_#{index:08X}": make_storage(child, 8)
                            for index, child in enumerate(value)})
        elif isinstance(value, int):
            entries += struct.pack("<2IQ", tag, 6, value)
        else:
            content = make_storage(value, 24) if isinstance(value, dict) else encode_value(value)
            storage[f"__substg1.0_{tag:08X}"] = content
            entries += struct.pack("<2IQ", tag, 6, len(content))
    return {**storage, "__properties_version1.0": entries}


def make_msg(message, sector_size=512):
    return make_ole(make_storage(message, 32), sector_size)


def make_attribute(level, identifier, value):
    return (struct.pack("<B2I", level, identifier, len(value)) + value +
            struct.pack("<H", sum(value) & 0xFFFF))


def make_sized_value(value):
    return struct.pack("<I", len(value)) + pad_bytes(value, 4)


def make_property_list(properties):
    """Starts with a named, a multi-valued and a 16-bit property, which a reader has to skip."""
    entries = [struct.pack("<I16xI", 0x8001001F, 1) + make_sized_value(b"a\0b\0\0\0") +
               struct.pack("<I", 1) + make_sized_value(b"x\0"),
               struct.pack("<I16x3I2Q", 0x80021040, 0, 7, 2, 1, 2), struct.pack("<2I", 0x2000B, 1)]
    for tag, value in properties.items():
        if isinstance(value, int):
            entries.append(struct.pack("<2I", tag, value))
        elif isinstance(value, dict):
            interface = bytes.fromhex("0703020000000000c000000000000046")
            entries.append(struct.pack("<2I", tag, 1) +
                           make_sized_value(interface + make_tnef(value)))
        elif not isinstance(value, list):
            terminator = b"\0\0" if isinstance(value, str) else b""
            entries.append(struct.pack("<2I", tag, 1) +
                           make_sized_value(encode_value(value) + terminator))
    return struct.pack("<I", len(entries)) + b"".join(entries)


def make_tnef(message, code_page=1252):
    parts = [b"\x78\x9f\x3e\x22\1\0", make_attribute(1, 0x89006, b"\0\0\1\0"),
             make_attribute(1, 0x69007, struct.pack("<Q", code_page)),
             make_attribute(1, 0x69003, make_property_list(message))]
    for attachment in message.get("attachments", []):
        properties = {tag: value for tag, value in attachment.items() if tag != DATA}
        parts += [make_attribute(2, 0x69002, bytes(14)), make_attribute(2, 0x18010, b"A~1.DAT\0"),
                  make_attribute(2, 0x6800F, attachment.get(DATA, b"A placeholder.")),
                  make_attribute(2, 0x69005, make_property_list(properties))]
    return b"".join(parts)


def compress_rtf(rtf):
    """Returns LZFu data, with references only to the first bytes of the initial dictionary."""
    prefix = b"{\\rtf1\\ansi"
    assert rtf.startswith(prefix)
    tokens = [struct.pack(">H", len(prefix) - 2), *(bytes([byte]) for byte in rtf[len(prefix):]),
              struct.pack(">H", (207 + len(rtf)) % 4096 << 4)]
    runs = (tokens[index:index + 8] for index in range(0, len(tokens), 8))
    data = b"".join(bytes([sum(len(token) // 2 << bit for bit, token in enumerate(run))]) +
                    b"".join(run) for run in runs)
    checksum = binascii.crc32(data, UNUSED) ^ UNUSED
    return struct.pack("<2I4sI", len(data) + 12, len(rtf), b"LZFu", checksum) + data


def make_element(tag, content, is_indefinite=False):
    if is_indefinite:
        return bytes([tag, 0x80]) + content + b"\0\0"
    if len(content) < 128:
        return bytes([tag, len(content)]) + content
    length = len(content).to_bytes((len(content).bit_length() + 7) // 8, "big")
    return bytes([tag, 0x80 + len(length)]) + length + content


def make_signed_data(content, chunk_size=0, content_type=2):
    """Returns DER, or BER with indefinite lengths if `chunk_size` is set. It has no signers."""
    def construct(tag, *children):
        return make_element(tag, b"".join(children), chunk_size > 0)

    def make_oid(last_arc):
        return make_element(6, bytes.fromhex("2a864886f70d0107") + bytes([last_arc]))

    octets = make_element(4, content) if not chunk_size else construct(0x24, *(
        make_element(4, content[index:index + chunk_size])
        for index in range(0, len(content), chunk_size)))
    algorithms = construct(0x31, construct(0x30, bytes.fromhex("06096086480165030402010500")))
    encapsulated = construct(0x30, make_oid(1), construct(0xA0, octets) if content else b"")
    return construct(0x30, make_oid(content_type), construct(0xA0, construct(
        0x30, b"\2\1\1", algorithms, encapsulated, construct(0x31))))


def make_uuencoded(name, data):
    lines = b"".join(binascii.b2a_uu(data[index:index + 45], backtick=True)
                     for index in range(0, len(data), 45))
    return b"begin 644 %s\n%s`\nend\n" % (name, lines)


def write_fixtures(directory):
    page = b"<html><form action=https://container.example/><input type=password></form>"
    rtf = rb"{\rtf1\ansi\fromhtml1{\*\htmltag <a href=https://rtf.example/>}Sign in}"
    message = {
        0x0037001E: "Пароль".encode("cp1251"), LOCALE: 1049, 0x0C1A001F: "Zoë",
        0x5D01001F: "zoe@example.net", RTF: compress_rtf(rtf),
        "attachments": [{LONG_NAME: "Überweisung.html", DATA: page},
                        {EMBEDDED: {HEADERS: "Subject: Inner\r\n", PLAIN: "www.inner.example"}}]}
    calendar = b"BEGIN:VCALENDAR\nATTACH;ENCODING=BASE64;X-FILENAME=a.html:%sATTACH:data:,%%41\n"
    files = {
        "outlook.msg": make_msg(message),
        "winmail.dat": make_tnef(message, 1251),
        "smime.p7m": make_signed_data(b"\r\nSign in.\r\n" + make_uuencoded(b"a.html", page), 50),
        "attach.ics": calendar % binascii.b2a_base64(page),
    }
    for name, content in files.items():
        (directory / name).write_bytes(content)


if __name__ == "__main__":
    write_fixtures(pathlib.Path(sys.argv[1]))
