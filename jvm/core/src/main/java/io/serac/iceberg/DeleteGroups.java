package io.serac.iceberg;

import io.serac.proto.DeleteGroup;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.ScanTask;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.StructLikeWrapper;

/**
 * Sorts a scan's delete files into groups that the engine looks up as one.
 *
 * <p>Files of one kind and one partition apply to a data file by their sequence numbers alone. So
 * with the newest first, a split needs only to know how many of a group's files apply to it. Those
 * among them that Iceberg left out for their bounds hold nothing that matches.
 */
public final class DeleteGroups {
  private final Map<Integer, PartitionSpec> specs;
  private final Map<Integer, StructLikeWrapper> partitionsBySpec = new HashMap<>();
  private final Map<Scope, Group> groups = new LinkedHashMap<>();
  private final Map<DeleteFile, Member> commonFiles = new IdentityHashMap<>();

  /** What the files of a group have in common. A group of one data file is never shared. */
  private record Scope(List<Integer> keyIds, String dataFile, Integer specId, Object partition) {}

  /** A file's place in its group. */
  private static final class Member {
    private final DeleteFile file;
    private final Group group;
    private int place;

    private Member(DeleteFile file, Group group) {
      this.file = file;
      this.group = group;
    }
  }

  /** Delete files of one kind, newest first. */
  public static final class Group {
    private final Scope scope;
    private final Map<String, Member> members = new HashMap<>();
    private final List<DeleteFile> files = new ArrayList<>();
    private int splitCount;

    private Group(Scope scope) {
      this.scope = scope;
    }

    public List<DeleteFile> files() {
      return files;
    }

    public List<Integer> keyIds() {
      return scope.keyIds;
    }

    /** Whether it is loaded ahead of its splits, rather than by each. */
    public boolean isShared() {
      return scope.dataFile == null && splitCount > 1;
    }

    public DeleteGroup message(LocalPaths paths) {
      DeleteGroup.Builder message = DeleteGroup.newBuilder().addAllKeyIds(scope.keyIds);
      files.forEach(file -> message.addFiles(fileMessage(file, paths)));
      return message.build();
    }

    private void order() {
      Comparator<Long> newestFirst = Comparator.nullsLast(Comparator.reverseOrder());
      List<Member> ordered = new ArrayList<>(members.values());
      ordered.sort(
          Comparator.comparing((Member member) -> member.file.dataSequenceNumber(), newestFirst)
              .thenComparing(member -> member.file.location()));
      for (Member member : ordered) {
        member.place = files.size();
        files.add(member.file);
      }
    }
  }

  /** The groups of a split that shares none. */
  public static List<Group> ofOne(ScanTask split) {
    return List.copyOf(new DeleteGroups(Map.of(), List.of(split)).uses(split).keySet());
  }

  /** Only files of the given specs can be shared. */
  public DeleteGroups(Map<Integer, PartitionSpec> specs, Collection<? extends ScanTask> splits) {
    this.specs = specs;
    for (ScanTask split : splits) {
      uses(split).keySet().forEach(group -> group.splitCount++);
    }
    groups.values().forEach(Group::order);
  }

  /** The groups of one of the splits, each with how many of its first files apply. */
  public Map<Group, Integer> uses(ScanTask split) {
    Map<Group, Integer> uses = new LinkedHashMap<>();
    for (DeleteFile file : ScanMessages.deletes(split)) {
      Member member = memberFor(file, split);
      uses.merge(member.group, member.place + 1, Math::max);
    }
    return uses;
  }

  /** A changelog's tasks see the deletes of different snapshots, so they share none. */
  private Member memberFor(DeleteFile file, ScanTask split) {
    Member known = split.isFileScanTask() ? commonFiles.get(file) : null;
    if (known != null) {
      return known;
    }
    if (!split.isFileScanTask()
        || file.dataSequenceNumber() == null
        || !specs.containsKey(file.specId())
        || ContentFileUtil.isFileScoped(file)) {
      String dataFile = ScanMessages.dataFile(split).location();
      Object owner = split.isFileScanTask() ? null : split;
      return join(file, new Scope(EqualityKey.ids(file), dataFile, null, owner));
    }
    Member member = join(file, partitionScope(file));
    commonFiles.put(file, member);
    return member;
  }

  private Scope partitionScope(DeleteFile file) {
    PartitionSpec spec = specs.get(file.specId());
    if (file.content() == FileContent.EQUALITY_DELETES && spec.isUnpartitioned()) {
      return new Scope(EqualityKey.ids(file), null, null, null);
    }
    StructLikeWrapper partition =
        partitionsBySpec
            .computeIfAbsent(spec.specId(), id -> StructLikeWrapper.forType(spec.partitionType()))
            .copyFor(file.partition());
    return new Scope(EqualityKey.ids(file), null, spec.specId(), partition);
  }

  private Member join(DeleteFile file, Scope scope) {
    Group group = groups.computeIfAbsent(scope, Group::new);
    return group.members.computeIfAbsent(
        file.location() + "@" + file.contentOffset(), name -> new Member(file, group));
  }

  private static io.serac.proto.DeleteFile fileMessage(DeleteFile file, LocalPaths paths) {
    io.serac.proto.DeleteFile.Builder message =
        io.serac.proto.DeleteFile.newBuilder().setLocation(file.location());
    paths.of(file.location()).ifPresent(message::setLocalPath);
    if (ContentFileUtil.isDV(file)) {
      message.setVector(
          io.serac.proto.DeleteFile.Vector.newBuilder()
              .setOffset(file.contentOffset())
              .setSize(file.contentSizeInBytes())
              .setCardinality(file.recordCount()));
    }
    return message.build();
  }
}
