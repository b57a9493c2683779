"""An SMTP server on a free loopback port. It prints the port, and then each mail as a line of JSON.

It refuses mail for `nobody@` for good, and the first mail for `busy@` after its confirmation for the moment.
"""

import asyncio
import email
import email.policy
import json
from email.message import EmailMessage
from typing import cast

from aiosmtpd.smtp import SMTP, Envelope, Session


class Printer:
    def __init__(self) -> None:
        self.was_busy = False

    async def handle_DATA(self, server: SMTP, session: Session, envelope: Envelope) -> str:
        parsed = email.message_from_bytes(cast(bytes, envelope.content), policy=email.policy.default)
        mail = cast(EmailMessage, parsed)
        if "Confirmation" not in mail["Subject"]:
            if envelope.rcpt_tos[0].startswith("nobody@"):
                return "550 No such mailbox"
            if envelope.rcpt_tos[0].startswith("busy@") and not self.was_busy:
                self.was_busy = True
                return "451 Try again later"
        headers = {name.lower(): str(value) for name, value in mail.items()}
        text = mail.get_content().replace("\r\n", "\n")
        print(json.dumps({"from": envelope.mail_from, "to": envelope.rcpt_tos, "headers": headers, "text": text}))
        return "250 OK"


async def main() -> None:
    printer = Printer()
    server = await asyncio.get_running_loop().create_server(lambda: SMTP(printer, hostname="localhost"), "127.0.0.1", 0)
    print(f"port {server.sockets[0].getsockname()[1]}")
    await server.serve_forever()


asyncio.run(main())
