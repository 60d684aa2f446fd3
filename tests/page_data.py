"""Reads the data in a page of `kprof flame`, without its script."""

import base64
import json
import re
import zlib
from collections import Counter


class PageData:
    def __init__(self, html):
        profile, bulk = (re.search(rf'id="{name}"[^>]*>(.*?)</script>', html, re.S)[1]
                         for name in ("profile", "bulk"))
        self.json, self.bulk = json.loads(profile), zlib.decompress(base64.b64decode(bulk))
        self.sheets = {sheet["sides"][0]["measure"]: sheet for sheet in self.json["sheets"]}

    def bytes_at(self, place):
        return self.bulk[place[0]:sum(place)]

    def column(self, place):
        return [sum((byte & 127) << 7 * at for at, byte in enumerate(number))
                for number in re.findall(rb"[\x80-\xff]*[\0-\x7f]", self.bytes_at(place))]

    def code(self):
        return json.loads(self.bytes_at(self.json["code"]))

    def stacks(self, measure=None, column="entryAmount"):
        """The sum for each stack of names, on the first side of that sheet or of the first."""
        sheet = self.sheets[measure] if measure else self.json["sheets"][0]
        side, paths, sums, node = sheet["sides"][0], [()], Counter(), 0
        frames = self.column(side["siteFrame"])
        for distance, site in zip(self.column(side["nodeParent"]), self.column(side["nodeSite"])):
            paths.append((*paths[-1 - distance], sheet["frames"][frames[site]][0]))
        for step, amount in zip(self.column(side["entryNode"]), self.column(side[column])):
            node += ~(step >> 1) if step % 2 else step >> 1
            sums[paths[node]] += amount
        return +sums
