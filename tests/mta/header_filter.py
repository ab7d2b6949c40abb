"""header_filter.py PORT NAME VALUE: a loopback milter that adds one header, like OpenDMARC."""
import socketserver
import struct
import sys

PROTOCOL_VERSION = 6
ACTION_ADD_HEADERS = 1
COMMANDS_WITHOUT_REPLY = b"ADKQ"


class Handler(socketserver.StreamRequestHandler):
    def send_packet(self, payload):
        self.wfile.write(struct.pack(">I", len(payload)) + payload)

    def handle(self):
        while length := self.rfile.read(4):
            command = self.rfile.read(int.from_bytes(length))[:1]
            if command == b"O":
                options = struct.pack(">III", PROTOCOL_VERSION, ACTION_ADD_HEADERS, 0)
                self.send_packet(b"O" + options)
            elif command not in COMMANDS_WITHOUT_REPLY:
                if command == b"E":
                    self.send_packet(f"i\0\0\0\0{sys.argv[2]}\0{sys.argv[3]}\0".encode())
                self.send_packet(b"c")


with socketserver.ThreadingTCPServer(("127.0.0.1", int(sys.argv[1])), Handler) as server:
    print("ready", flush=True)
    server.serve_forever()
