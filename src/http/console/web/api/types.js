// The API's shapes. The type check generates `#openapi` from openapi.yaml.

/** @typedef {import("#openapi").components["schemas"]} Schemas */
/** @typedef {Schemas["Access"]} Access */
/** @typedef {Schemas["Candidate"]} Candidate */
/** @typedef {Schemas["Gallery"]} Gallery */
/** @typedef {Schemas["IdentifiedFace"]} IdentifiedFace */
/** @typedef {Schemas["Method"]} Method */
/** @typedef {Schemas["Rect"]} Rect */
/** @typedef {Schemas["EvaluationReport"]} Report */
/** @typedef {Schemas["Role"]} Role */
/** @typedef {Schemas["Subject"]} Subject */

export {};
