"""What an owner does in Studio."""

from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from uuid import UUID

from pydantic import BaseModel, Field

from brain.knowledge.library import Library
from brain.studio.spec import Spec
from config.errors import Refusal
from config.settings import Settings
from gateway.infra.signing import Signer
from gateway.services.access import requires
from gateway.services.assistants.playground import ChatMessage
from gateway.services.assistants.profiles import AssistantProfiles
from gateway.services.assistants.usage import UsageTracker
from gateway.services.platforms.manage import Platforms
from gateway.services.studio import live, storefront, work
from gateway.services.studio.documents import PackDocuments
from gateway.services.studio.project import Project
from gateway.services.studio.target import Target
from storage.accounts.users import User
from storage.db.database import Database
from storage.files import FileStore


class Overview(BaseModel):
    has_model: bool
    spec: Spec | None
    files: dict[str, str] = Field(description="The last good build.")
    is_current: bool = Field(description="The build follows the plan as it is now.")
    damage: str | None = Field(description="Why the build cannot be read; generate it again.")
    preview_url: str | None
    has_widget: bool = Field(description="The assistant has a website platform, whose widget the download holds.")
    can_undo: bool


@dataclass(frozen=True, slots=True)
class Studio:
    db: Database
    settings: Settings
    files: FileStore
    signer: Signer
    library: Library
    platforms: Platforms
    profiles: AssistantProfiles
    usage_tracker: UsageTracker

    @requires("settings")
    async def overview(self, user: User, assistant_id: UUID) -> Overview:
        project, files, damage = self.project(user.tenant_id, assistant_id), {}, None
        state = await project.load()
        if build := state.build:
            try:
                files = await project.files(state)
            except Refusal as refused:
                build, damage = None, str(refused)
        return Overview(
            has_model=self.settings.has_model,
            spec=state.spec,
            files=files,
            is_current=build is not None and build.spec == state.spec,
            damage=damage,
            preview_url=storefront.preview_path(self.signer, project, build.name) if build else None,
            has_widget=bool(await self._widget_tag(user, assistant_id)),
            can_undo=state.undo is not None,
        )

    @requires("settings")
    async def prepare(
        self, user: User, assistant_id: UUID, kind: work.Kind, messages: list[ChatMessage]
    ) -> AbstractAsyncContextManager[work.Work]:
        """Gives a call of the planner or the builder, which holds the project while it is entered."""
        project = self.project(user.tenant_id, assistant_id)
        return work.prepared(self.settings, self.profiles, self.usage_tracker, project, kind, messages)

    @requires("settings")
    async def difference(self, user: User, assistant_id: UUID) -> live.Difference:
        project = self.project(user.tenant_id, assistant_id)
        return await live.difference(project, await project.load(), self._target(user, assistant_id))

    @requires("settings")
    async def apply(self, user: User, assistant_id: UUID, seen: str) -> live.ApplyResult:
        return await live.apply(self.project(user.tenant_id, assistant_id), self._target(user, assistant_id), seen)

    @requires("settings")
    async def undo(self, user: User, assistant_id: UUID) -> live.ApplyResult:
        return await live.undo(self.project(user.tenant_id, assistant_id), self._target(user, assistant_id))

    @requires("settings")
    async def download(self, user: User, assistant_id: UUID) -> bytes:
        return await storefront.as_zip(
            *self._opened(user.tenant_id, assistant_id), await self._widget_tag(user, assistant_id)
        )

    async def preview(self, ticket: str, name: str) -> str:
        """The ticket is the caller's permission."""
        return await storefront.previewed(self.signer, self._opened, ticket, name)

    def project(self, tenant_id: UUID, assistant_id: UUID) -> Project:
        return Project(self.db, self.files, self.settings.home, tenant_id, assistant_id)

    def _opened(self, tenant_id: UUID, assistant_id: UUID) -> tuple[Project, PackDocuments]:
        documents = PackDocuments(self.db, self.files, self.library, tenant_id, assistant_id)
        return self.project(tenant_id, assistant_id), documents

    def _target(self, user: User, assistant_id: UUID) -> Target:
        return Target(self.db, self.files, self.library, user, assistant_id)

    async def _widget_tag(self, user: User, assistant_id: UUID) -> str:
        """Of the assistant's first platform that has one."""
        connected = await self.platforms.listed(user, assistant_id)
        return next((one.setup["script_tag"] for one in connected if "script_tag" in one.setup), "")
