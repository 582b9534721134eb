"""A schema laid out as the network's outputs."""

import numpy as np

from zhrel.schema import Schema


class Labels:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.types = {name: index for index, name in enumerate(schema.types)}
        self.relations = {relation.name: index for index, relation in enumerate(schema.relations)}
        qualifiers = dict.fromkeys(name for relation in schema.relations for name in relation.qualifiers)
        flags = [name for name in qualifiers if "=" in name]
        self.flags = {name: index for index, name in enumerate(flags, len(self.relations))}
        """Flags such as `former=true` take the outputs after the relations'."""
        self.pointers = {name: index for index, name in enumerate(name for name in qualifiers if "=" not in name)}
        self.outputs = len(self.relations) + len(self.flags)
        self.subjects = np.array([[name in r.subjects for r in schema.relations] for name in schema.types], np.float32)
        """[types, relations]: whether the type may be the subject."""
        self.objects = np.array([[name in r.objects for r in schema.relations] for name in schema.types], np.float32)
        self.symmetric = np.array([relation.symmetric for relation in schema.relations], bool)
        self.reaches = np.array([relation.reach for relation in schema.relations])
