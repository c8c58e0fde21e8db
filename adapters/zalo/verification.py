"""The file by which Zalo checks that an app's owner controls this domain."""

from aiohttp import web

from adapters.contract import Directory, Services
from adapters.zalo.manifest import VERIFICATION_CODE, ZaloSettings
from config.throttle import Throttle

_PAGE = '<!DOCTYPE html>\n<html><head><meta property="zalo-platform-site-verification" content="{}" /></head></html>\n'
_HEADERS = {"Content-Security-Policy": "default-src 'none'", "X-Content-Type-Options": "nosniff"}


def verification_route(services: Services, directory: Directory) -> web.RouteDef:
    lookups = Throttle(30, 60)  # each one loads every Zalo account

    async def serve(request: web.Request) -> web.Response:
        code = request.match_info["code"]
        if code != ZaloSettings.of(services.settings).zalo_site_verification:
            lookups.take(services.client_address(request))
            if all(zalo.account.options.site_verification != code for zalo in await directory.all()):
                raise web.HTTPNotFound
        return web.Response(text=_PAGE.format(code), content_type="text/html", headers=_HEADERS)

    return web.get(f"/zalo_verifier{{code:{VERIFICATION_CODE}}}.html", serve)
