"""An SMTP server on a free loopback port. It prints the port, and then each mail as a line of JSON.

It refuses mail for `nobody@` for good, and the first mail for `busy@` after its confirmation for the moment.
With the arguments `smtp|smtps CERTIFICATE KEY` it insists on TLS, and on the login ann@example.com with password p:ss.
"""

import asyncio
import email
import email.policy
import json
import ssl
import sys
from email.message import EmailMessage
from typing import cast

from aiosmtpd.smtp import SMTP, AuthResult, Envelope, LoginPassword, Session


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
        parties = {"from": envelope.mail_from, "to": envelope.rcpt_tos, "login": session.auth_data}
        print(json.dumps({**parties, "headers": headers, "text": text}))
        return "250 OK"


def check_login(server: SMTP, session: Session, envelope: Envelope, mechanism: str, given: LoginPassword) -> AuthResult:
    right = (given.login, given.password) == (b"ann@example.com", b"p:ss")
    return AuthResult(success=right, handled=False, auth_data=given.login.decode())


async def main(scheme: str = "", certificate: str = "", key: str = "") -> None:
    printer = Printer()
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    if scheme:
        tls.load_cert_chain(certificate, key)

    def converse() -> SMTP:
        return SMTP(
            printer,
            hostname="localhost",
            tls_context=tls if scheme == "smtp" else None,
            require_starttls=scheme == "smtp",
            authenticator=check_login,
            auth_required=bool(scheme),
            auth_require_tls=scheme != "smtps",  # aiosmtpd counts only STARTTLS.
        )

    loop = asyncio.get_running_loop()
    server = await loop.create_server(converse, "127.0.0.1", 0, ssl=tls if scheme == "smtps" else None)
    print(f"port {server.sockets[0].getsockname()[1]}")
    await server.serve_forever()


asyncio.run(main(*sys.argv[1:]))
