"""A DNS resolver on loopback, with the faults of real ones.

with NameServer() as dns: dns.names["a.fr"] = "192.0.2.1"; Settings(**dns.settings)
"""

import time

from dnslib import QTYPE, RCODE, RR, A
from dnslib.server import DNSLogger, DNSServer

WITNESS = "witness.example"


class NameServer:
    def __init__(self):
        self.names = {WITNESS: "192.0.2.1"}  # an address; None for a name that has none; or an error's name
        self.otherwise = lambda name: "NXDOMAIN"
        self.refused = range(0)  # which queries, counted from 1
        self.queries, self.times = [], []
        self.server = DNSServer(self, "127.0.0.1", 0, logger=DNSLogger(logf=lambda line: None))

    def __enter__(self):
        self.server.start_thread()
        return self

    def __exit__(self, *failure):
        self.server.stop()
        self.server.server.server_close()

    @property
    def settings(self):
        port = self.server.server.server_address[1]
        return {"dns_server": f"127.0.0.1:{port}", "dns_witness": WITNESS, "dns_rate": 2000}

    def resolve(self, request, handler):
        name, reply = str(request.q.qname).rstrip("."), request.reply()
        self.queries.append(name)
        self.times.append(time.monotonic())
        answer = self.names[name] if name in self.names else self.otherwise(name)
        if len(self.queries) in self.refused:
            answer = "REFUSED"
        if answer and answer.isalpha():
            reply.header.rcode = getattr(RCODE, answer)
        elif answer and request.q.qtype == QTYPE.A:
            reply.add_answer(RR(request.q.qname, rdata=A(answer), ttl=60))
        return reply
