"""dkim_check.py sign|verify < MESSAGE: signs or verifies DKIM with a fixed key and no DNS."""

import base64
import sys

import dkim
import nacl.signing

SEED = bytes(range(32))


def get_key_record(_name, timeout=None):
    public_key = bytes(nacl.signing.SigningKey(SEED).verify_key)
    return b"v=DKIM1; k=ed25519; p=" + base64.b64encode(public_key)


message = sys.stdin.buffer.read()
if sys.argv[1] == "verify":
    sys.exit(0 if dkim.verify(message, dnsfunc=get_key_record) else 1)

# With simple canonicalisation, any change to a signed header or the body breaks the signature.
signature = dkim.sign(message, b"test", b"example.org", base64.b64encode(SEED),
                      signature_algorithm=b"ed25519-sha256", linesep=b"\n",
                      canonicalize=(b"simple", b"simple"),
                      include_headers=[b"from", b"to", b"subject", b"date", b"message-id"])
sys.stdout.buffer.write(signature + message)
