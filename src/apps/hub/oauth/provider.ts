import {
  InvalidGrantError,
  InvalidTargetError,
  InvalidTokenError,
} from "@modelcontextprotocol/sdk/server/auth/errors.js";
import type { OAuthServerProvider } from "@modelcontextprotocol/sdk/server/auth/provider.js";
import type { OAuthClientInformationFull, OAuthTokens } from "@modelcontextprotocol/sdk/shared/auth.js";
import type { Project } from "#core/project/project.ts";
import {
  ACCESS_TOKENS,
  holderOfPass,
  isInUse,
  noteUse,
  OAUTH_CODES,
  type OAuthPass,
  REFRESH_TOKENS,
  revokeSignIn,
} from "../passes.ts";
import { clientStore, keepClient } from "./clients.ts";
import { askOwner } from "./consent.ts";

/** What the SDK's OAuth handlers need from us, for one request made to `origin`. */
export function oauthProvider(project: Project, origin: string): OAuthServerProvider {
  const valid = <T extends OAuthPass>(client: OAuthClientInformationFull, pass: T | undefined): T => {
    if (pass?.clientId === client.client_id && holderOfPass(project, pass)) return pass;
    throw new InvalidGrantError("The grant is unknown, used up, expired or revoked.");
  };
  const checkResource = (resource: URL | undefined): void => {
    if (resource && resource.origin !== origin) throw new InvalidTargetError("That resource is not this hub.");
  };
  const tokensFor = ({ seat, generation, clientId, signIn, refreshes }: OAuthPass): OAuthTokens => ({
    token_type: "Bearer",
    access_token: ACCESS_TOKENS.issue(project, { seat, generation, clientId, signIn, refreshes }),
    expires_in: (ACCESS_TOKENS.lifetimeMs ?? 0) / 1000,
    refresh_token: REFRESH_TOKENS.issue(project, { seat, generation, clientId, signIn, refreshes }),
  });

  return {
    clientsStore: clientStore(project),

    async authorize(client, params, response) {
      checkResource(params.resource);
      response.redirect(askOwner(project, client, params));
    },

    async challengeForAuthorizationCode(client, code) {
      return valid(client, OAUTH_CODES.find(project, code)).challenge;
    },

    async exchangeAuthorizationCode(client, code, _verifier, redirectUri, resource) {
      checkResource(resource);
      const pass = valid(client, OAUTH_CODES.redeem(project, code));
      if (redirectUri && redirectUri !== pass.redirectUri) throw new InvalidGrantError("The redirect URI differs.");
      keepClient(project, client);
      return tokensFor(pass);
    },

    async exchangeRefreshToken(client, token, _scopes, resource) {
      checkResource(resource);
      const pass = valid(client, REFRESH_TOKENS.find(project, token));
      const next = { ...pass, refreshes: (pass.refreshes ?? 0) + 1 };
      // Until the next tokens are used, their answer may have been lost. After that, two parties hold this one.
      if (isInUse(project, next)) {
        revokeSignIn(project, pass);
        throw new InvalidGrantError("The refresh token was replaced, so its sign-in is revoked. Sign in again.");
      }
      noteUse(project, pass);
      return tokensFor(next);
    },

    async verifyAccessToken(token) {
      const pass = ACCESS_TOKENS.find(project, token);
      if (!pass || !holderOfPass(project, pass)) throw new InvalidTokenError("The token is not valid.");
      return { token, clientId: pass.clientId, scopes: [] };
    },

    async revokeToken(client, { token }) {
      const pass = REFRESH_TOKENS.find(project, token) ?? ACCESS_TOKENS.find(project, token);
      if (pass?.clientId === client.client_id) revokeSignIn(project, pass);
    },
  };
}
