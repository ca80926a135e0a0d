// Stands in for zod in the panel's bundle. The AI SDK declares schemas as it
// loads, but the panel has a transport of its own and validates with none of
// them. The real zod would add 100 kB gzipped, and probes for eval, which a
// strict Content-Security-Policy reports.
const declaration = new Proxy(() => declaration, { get: () => declaration });

function unavailable() {
  throw new Error('pageact: zod is not in this bundle');
}

export const z = declaration;
export const ZodFirstPartyTypeKind = {};
export { unavailable as safeParseAsync, unavailable as toJSONSchema };
