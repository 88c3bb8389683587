import type { OAuthMetadata, OAuthProtectedResourceMetadata } from "@modelcontextprotocol/sdk/shared/auth.js";

// The hub has several addresses, so each document names the one that its reader used.

export const RESOURCE_METADATA = "/.well-known/oauth-protected-resource";

export function resourceMetadata(origin: string): OAuthProtectedResourceMetadata {
  return { resource: `${origin}/mcp`, authorization_servers: [origin], bearer_methods_supported: ["header"] };
}

export function serverMetadata(origin: string): OAuthMetadata {
  const authentication = ["none", "client_secret_post"];
  return {
    issuer: origin,
    authorization_endpoint: `${origin}/oauth/authorize`,
    token_endpoint: `${origin}/oauth/token`,
    registration_endpoint: `${origin}/oauth/register`,
    revocation_endpoint: `${origin}/oauth/revoke`,
    response_types_supported: ["code"],
    grant_types_supported: ["authorization_code", "refresh_token"],
    code_challenge_methods_supported: ["S256"],
    token_endpoint_auth_methods_supported: authentication,
    revocation_endpoint_auth_methods_supported: authentication,
  };
}
