// How a triple is worded, as in wording.py.
"use strict";

const titleOf = (triple) => `${triple.subject.name}-${triple.relation}-${triple.object.name}`;

/** 曾任职于, 曾任董事长 or 前配偶 for what has ended. */
function relationLabel({ relation, qualifiers, symmetric }) {
  if (qualifiers.former !== "true") return relation;
  return symmetric ? `前${relation}` : `曾任${relation.replace(/^任/, "")}`;
}

function notesOf({ qualifiers, symmetric }, names) {
  const ended = symmetric ? "关系已结束" : "曾任";
  return Object.entries(qualifiers).map(([name, value]) =>
    name === "former" && value === "true" ? ended : `${own(names, name) ?? name}：${value}`);
}
