import hashlib
import io
import time
from datetime import timedelta

import pytest
import sqlalchemy as sql
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from emenda_common.blobs import BlobStore
from emenda_common.collection import collect
from emenda_common.database import Database
from emenda_common.errors import Failure
from emenda_common.settings import Settings
from emenda_common.tables import BlobReference, Table, now, this_installation
from emenda_controller import tables as controller_tables  # noqa: F401
from emenda_corpus import service as corpus_tables  # noqa: F401
from emenda_treebank.errors import InputError
from emenda_web import tables as web_tables  # noqa: F401


@pytest.fixture(params=["folder", "minio"])
def blobs(request, tmp_path, name):
    store = request.getfixturevalue("minio").settings if request.param == "minio" else {}
    return BlobStore.from_settings(Settings(home=tmp_path, s3_bucket=name, **store))


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path, name):
    url = None
    if request.param == "postgres":
        url = request.getfixturevalue("postgres").new_database(name)
    database = Database.from_settings(Settings(home=tmp_path, database_url=url))
    database.migrate()
    yield database
    database.close()


def test_a_blob_is_named_by_its_hash_and_checked_when_read(blobs):
    reference = blobs.put_bytes(b"jar")
    assert reference.endswith(hashlib.sha256(b"jar").hexdigest())
    with blobs.open(blobs.put_bytes(b"pot")) as other:
        blobs.objects.write(reference, other)
    with pytest.raises(Failure, match="is damaged"):
        blobs.read(reference)
    assert blobs.read(blobs.put_bytes(b"jar")) == b"jar"


def test_deleting_a_transfer_leaves_the_same_content_to_others(blobs):
    kept = blobs.put_bytes(b"jar", transfer=True), blobs.put_bytes(b"jar")
    with blobs.using(blobs.put_bytes(b"jar", transfer=True)) as used, blobs.using(kept[1]):
        pass
    with pytest.raises(Failure, match="is missing"):
        blobs.read(used)
    assert [blobs.read(each) for each in kept] == [b"jar", b"jar"]


def test_only_old_transfers_are_swept(blobs):
    transfer = blobs.put_bytes(b"jar", transfer=True)
    blobs.sweep()
    assert [key for key, *_ in blobs.objects.list("transfers/")] == [transfer]
    blobs.sweep(timedelta(seconds=-5))
    assert list(blobs.objects.list("transfers/")) == []


def test_collection_spares_what_a_record_refers_to_however_late(blobs, database):
    kept, late, unused = (blobs.put_bytes(each) for each in (b"kept", b"late", b"unused"))
    past = timedelta(seconds=-5)

    def refer_to(blob):
        with database.write("test") as session:
            session.add(BlobReference(corpus="shop", blob=blob))

    def stored():
        return {key for prefix in ("blobs/", "trash/") for key, *_ in blobs.objects.list(prefix)}

    refer_to(kept)
    collect(database, blobs.objects)
    assert stored() == {kept, late, unused}
    collect(database, blobs.objects, age=past)
    assert stored() == {kept, f"trash/{late}", f"trash/{unused}"} and blobs.read(late) == b"late"
    refer_to(late)
    collect(database, blobs.objects, age=past, in_trash=past)
    assert stored() == {kept, late, f"trash/{late}"}
    collect(database, blobs.objects, age=past, in_trash=past)
    assert stored() == {kept, late}


def test_collection_leaves_another_installations_blobs_alone(blobs, database):
    earlier, past = (
        blobs.put_bytes(b"of records that are yet to be restored"),
        timedelta(seconds=-5),
    )
    time.sleep(1.1)
    with database.write("test") as session:
        this_installation(session).created_at = now()
    collect(database, blobs.objects, age=past)
    blobs.objects.write("installations/another", io.BytesIO())
    shared = blobs.put_bytes(b"of an installation that uses the same store")
    collect(database, blobs.objects, age=past)
    assert {key for key, *_ in blobs.objects.list("blobs/")} == {earlier, shared}


def test_a_reference_cannot_name_another_file(blobs):
    with pytest.raises(InputError):
        blobs.read("blobs/../token")


def test_the_migrations_build_the_tables_that_the_services_declare(database):
    with database.read() as session:
        context = MigrationContext.configure(session.connection())
        assert compare_metadata(context, Table.metadata) == []


def test_records_of_a_later_format_are_refused_untouched(database):
    with database.write("test") as session:
        session.execute(sql.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(Failure, match="format 9999"):
        database.migrate()
    with database.read() as session:
        assert session.scalar(sql.text("SELECT version_num FROM alembic_version")) == "9999"
